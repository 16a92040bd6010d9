//! Where a resource or a module call stands, in the user's files and in the graph.

use willjoin_hcl::syntax::references::references;
use willjoin_hcl::value::{BlockId, ModuleId};
use willjoin_model::resource::{Maker, Place};
use willjoin_model::{SourceFile, Span};

use super::{Survey, remedies};

impl Survey<'_, '_> {
    /// Only a direct reference to a resource, or an unknown value, puts a read off until apply.
    /// The module's output `cluster_name` is neither.
    fn is_read_at_once(&mut self, id: BlockId) -> bool {
        let block = self.evaluator.block(id).clone();
        let Some(name) = block.block.body.attribute("name") else { return false };
        let is_output = matches!(&references(&name.value)[..],
            [only] if only.root == "module" && only.path.last() == Some(&"cluster_name"));
        if block.kind != "data.aws_eks_cluster" || !is_output {
            return false;
        }
        let name = self.setting_of(id, "name").ok().flatten().and_then(|it| it.to_text().ok());
        block.block.body.attribute("depends_on").is_none()
            && name.is_some_and(|name| self.eks_module.has_cluster_named(&name))
    }

    /// Set for the address of a resource inside a call of a public module.
    fn maker_of(&self, address: &str) -> Option<Maker> {
        address.match_indices('.').find_map(|(dot, _)| self.makers.get(&address[..dot]).copied())
    }

    /// The place of one of the nodes that stand for a call.
    pub fn place_in_call(&mut self, module: ModuleId, node: &str) -> Place {
        let instance = self.evaluator.module(module);
        let node = self.dependencies.node(&instance.key, node);
        let header =
            instance.call.as_ref().map(|(call, _)| self.editable_place(module, &call.header));
        let span = header.unwrap_or_else(|| Span::new(&SourceFile::new("", "", true), 0..0));
        Place::new(node, span, instance.assumes.clone())
    }

    pub fn place_of_block(&mut self, id: BlockId) -> Place {
        let is_read_at_once = self.is_read_at_once(id);
        let block = self.evaluator.block(id);
        let node = if is_read_at_once {
            self.dependencies.graph.add(block.address.clone())
        } else {
            self.dependencies.node_at(&block.address)
        };
        let span = self.editable_place(block.module, &block.block.header);
        Place {
            exists_already: self.is_plan
                && self.plan.iter().any(|plan| plan.exists(&block.address)),
            maker: self.maker_of(&block.address),
            depends_on: remedies::depends_on(&block.block),
            ..Place::new(node, span, block.assumes.clone())
        }
    }
}
