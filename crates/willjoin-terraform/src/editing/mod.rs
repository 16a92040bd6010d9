//! What comments and fixes need to know of HCL as it is written. Nothing here evaluates anything.

mod extents;
mod layout;
mod outline;
mod readers;

pub use extents::extents;
pub use layout::Layout;
pub use readers::Readers;
