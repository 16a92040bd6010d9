//! Shares work among the threads that the host lends, if it lends any.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use willjoin_model::Files;

/// The results, in the order of `items`.
pub fn map<I: Sync, T: Send>(
    files: &dyn Files,
    items: &[I],
    task: impl Fn(&dyn Files, &I) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let results: Vec<Mutex<Option<T>>> = items.iter().map(|_| Mutex::new(None)).collect();
    let work = |files: &dyn Files| {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < items.len());
        for at in std::iter::from_fn(claim) {
            let result = task(files, &items[at]);
            *results[at].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
        }
    };
    files.on_threads(items.len(), &work);
    work(files);
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}
