pub mod constructors {
    pub fn of(
        _: &std::sync::Arc<willjoin_model::SourceFile>,
    ) -> Vec<(willjoin_model::Span, Option<u32>)> {
        Vec::new()
    }
}
pub mod outline {
    pub fn of(_: &std::sync::Arc<willjoin_model::SourceFile>) -> crate::Outline {
        Default::default()
    }
}
