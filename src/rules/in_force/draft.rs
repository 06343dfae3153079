//! The rules that would be in force if the owner saved a draft. They are only ever a preview: the gate never judges by a draft.

use std::sync::Arc;

use super::{InForce, Layer, ParsedLayer};

impl InForce {
    /// These layers with the draft as one more, accepted layer, whose reasons come first.
    ///
    /// The console calls this on every key, so the parsed layers are shared and not copied.
    pub fn with_draft(&self, draft: &Arc<ParsedLayer>) -> Self {
        let mut layers = vec![Layer::of_draft(Arc::clone(draft))];
        layers.extend_from_slice(self.layers());
        Self::new(layers)
    }
}
