//! What is created after what. Any front end can fill it.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::resource::Place;
use crate::{Span, Unknown};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: NodeId,
    /// The reference that makes it.
    pub span: Option<Span>,
    /// False where it stands for what an unseen module may do. Such an edge orders, but makes no cycle.
    pub certain: bool,
    /// It names a module call as a whole, and so waits for all of it, seen or not.
    pub is_to_whole_call: bool,
}

/// Resources, and the values that they pass one another, each with what it waits for.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<(String, Vec<Edge>)>,
    /// The nodes that may wait for more than their edges show.
    unseen: HashMap<NodeId, Unknown>,
}

/// Whether one resource is created after another.
pub enum Order<'g> {
    After,
    /// Certain not to wait for it.
    Unordered,
    Unknown(&'g Unknown),
}

impl Graph {
    pub fn add(&mut self, name: String) -> NodeId {
        self.nodes.push((name, Vec::new()));
        NodeId(self.nodes.len() - 1)
    }

    pub fn connect(&mut self, from: NodeId, edge: Edge) {
        self.nodes[from.0].1.push(edge);
    }

    pub fn add_unseen_edges(&mut self, from: NodeId, why: Unknown) {
        self.unseen.entry(from).or_insert(why);
    }

    pub fn order(&self, later: &Place, earlier: &Place) -> Order<'_> {
        if later.exists_already || earlier.exists_already || later.node == earlier.node {
            return Order::After;
        }
        self.order_of_nodes(later.node, earlier.node)
    }

    fn order_of_nodes(&self, later: NodeId, earlier: NodeId) -> Order<'_> {
        let mut unknown = None;
        let mut seen = foldhash::HashSet::default();
        let mut pending = VecDeque::from([later]);
        while let Some(node) = pending.pop_front() {
            unknown = unknown.or(self.unseen.get(&node));
            for edge in &self.nodes[node.0].1 {
                if edge.to == earlier {
                    return Order::After;
                }
                if seen.insert(edge.to) {
                    pending.push_back(edge.to);
                }
            }
        }
        unknown.map_or(Order::Unordered, Order::Unknown)
    }

    pub fn name(&self, node: NodeId) -> &str {
        &self.nodes[node.0].0
    }

    /// How many module calls lead to it.
    pub fn depth(&self, node: NodeId) -> usize {
        self.name(node).split('.').step_by(2).take_while(|word| *word == "module").count()
    }

    /// The nodes that stand for a module call as a whole.
    pub fn of_call<'g>(&'g self, call: &'g str) -> impl Iterator<Item = NodeId> + 'g {
        let is_its =
            move |name: &str| name.strip_prefix(call).is_some_and(|rest| rest.starts_with(' '));
        (0..self.nodes.len()).map(NodeId).filter(move |node| is_its(self.name(*node)))
    }

    /// What `from` must depend on to wait for `to`. Nothing can name a resource inside another module.
    pub fn name_seen_from(&self, from: NodeId, to: NodeId) -> &str {
        fn first_call(name: &str) -> Option<&str> {
            let rest = name.strip_prefix("module.")?;
            Some(&name[..name.len() - rest.len() + rest.find(['.', ' '])?])
        }
        let (mut own, mut other) = (self.name(from), self.name(to));
        while let Some(call) = first_call(other) {
            if first_call(own) != Some(call) {
                return call;
            }
            (own, other) = (&own[call.len() + 1..], &other[call.len() + 1..]);
        }
        other
    }

    /// The shortest way by which `from` is certain to wait for `to`.
    pub fn path(&self, from: NodeId, to: NodeId) -> Option<Vec<&Edge>> {
        let mut reached_by: HashMap<usize, (NodeId, &Edge)> = HashMap::new();
        let mut queue = VecDeque::from([from]);
        while let Some(node) = queue.pop_front().filter(|_| !reached_by.contains_key(&to.0)) {
            for edge in self.nodes[node.0].1.iter().filter(|edge| edge.certain) {
                reached_by.entry(edge.to.0).or_insert_with(|| {
                    queue.push_back(edge.to);
                    (node, edge)
                });
            }
        }
        let steps = std::iter::successors(reached_by.get(&to.0).copied(), |(node, _)| {
            reached_by.get(&node.0).copied().filter(|_| *node != from)
        });
        let mut path: Vec<&Edge> = steps.map(|(_, edge)| edge).collect();
        path.reverse();
        (!path.is_empty()).then_some(path)
    }

    /// Whether `later` waits for `earlier`, or may do so through an unseen module.
    pub fn may_be_after(&self, later: NodeId, earlier: NodeId) -> bool {
        !matches!(self.order_of_nodes(later, earlier), Order::Unordered)
    }

    /// All that `later` is known to wait for.
    pub fn awaited_by(&self, later: NodeId) -> HashSet<NodeId> {
        self.awaited_by_any(vec![later])
    }

    pub fn awaited_by_any(&self, mut pending: Vec<NodeId>) -> HashSet<NodeId> {
        let mut awaited = HashSet::new();
        while let Some(node) = pending.pop() {
            for edge in &self.nodes[node.0].1 {
                if (edge.certain || edge.is_to_whole_call) && awaited.insert(edge.to) {
                    pending.push(edge.to);
                }
            }
        }
        awaited
    }

    /// Cycles that share no node. Each ends with the edge back to where it starts.
    pub fn cycles(&self) -> Vec<Vec<&Edge>> {
        // What waits for nothing but finished nodes is on no cycle, which leaves few nodes to search.
        let certain = |node: usize| self.nodes[node].1.iter().filter(|edge| edge.certain);
        let mut waiting: Vec<usize> =
            (0..self.nodes.len()).map(|node| certain(node).count()).collect();
        let mut dependents = vec![Vec::new(); self.nodes.len()];
        (0..self.nodes.len())
            .for_each(|node| certain(node).for_each(|edge| dependents[edge.to.0].push(node)));
        let mut ready: Vec<usize> =
            (0..self.nodes.len()).filter(|node| waiting[*node] == 0).collect();
        while let Some(done) = ready.pop() {
            for &node in &dependents[done] {
                waiting[node] -= 1;
                if waiting[node] == 0 {
                    ready.push(node);
                }
            }
        }
        let mut cycles = Vec::new();
        for node in 0..self.nodes.len() {
            let cycle =
                (waiting[node] > 0).then(|| self.path(NodeId(node), NodeId(node))).flatten();
            if let Some(cycle) =
                cycle.filter(|cycle| cycle.iter().all(|edge| waiting[edge.to.0] > 0))
            {
                cycle.iter().for_each(|edge| waiting[edge.to.0] = 0);
                cycles.push(cycle);
            }
        }
        cycles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uncertain_edge_orders_but_makes_no_cycle() {
        let mut graph = Graph::default();
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| graph.add(name.to_owned()));
        for (from, to, certain) in
            [(a, b, true), (b, c, true), (c, b, true), (c, d, true), (d, a, false)]
        {
            graph.connect(from, Edge { to, span: None, certain, is_to_whole_call: false });
        }
        let names =
            |cycle: &Vec<&Edge>| cycle.iter().map(|edge| graph.name(edge.to)).collect::<String>();
        assert_eq!(graph.cycles().iter().map(names).collect::<Vec<_>>(), ["cb"]);
        assert!(graph.may_be_after(d, c) && graph.path(d, c).is_none());
    }
}
