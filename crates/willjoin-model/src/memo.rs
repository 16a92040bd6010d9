//! A cache that threads share.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

/// Works out each key's value once, while other threads that want it wait.
pub struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = match slots.get(key) {
            Some(slot) => slot.clone(),
            None => slots.entry(key.to_owned()).or_default().clone(),
        };
        drop(slots);
        slot.get_or_init(make).clone()
    }
}
