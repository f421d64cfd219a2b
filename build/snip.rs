//! Cuts Leptos's second way to hydrate out of the wasm, which is a quarter of its size.
//!
//! Each `.into_any()` keeps a pointer to an asynchronous twin of all its hydration code, so the
//! linker can't drop that. Only `hydrate_lazy` runs it, and the app does not use that.

use std::{collections::HashSet, path::Path};

use anyhow::{Result, ensure};
use walrus::{
    FunctionId, Module,
    ir::{Visitor, dfs_in_order},
};

/// What the names of those functions have in them.
const MARKS: [&str; 2] = ["hydrate_async", "new_with_async_value"];

/// The module at `path`, with those functions empty. It must still have their names.
pub fn lazy_hydration(path: &Path) -> Result<Vec<u8>> {
    let mut module = Module::from_file(path)?;
    let name = |id: &FunctionId| module.funcs.get(*id).name.as_deref().unwrap_or_default();
    let is_marked = |id: &FunctionId| MARKS.iter().any(|mark| name(id).contains(mark));
    let (mut dead, mut live): (HashSet<_>, HashSet<_>) =
        module.funcs.iter_local().map(|(id, _)| id).partition(is_marked);
    ensure!(!dead.is_empty(), "the wasm has no names, or Leptos no longer needs build/snip.rs");

    // The compiler merges functions that have the same code, under any one of their names.
    // So whatever a function with no mark calls must stay.
    while !live.is_empty() {
        let mut called = Called::default();
        for id in live {
            let function = module.funcs.get(id).kind.unwrap_local();
            dfs_in_order(&mut called, function, function.entry_block());
        }
        live = dead.extract_if(|id| called.0.contains(id)).collect();
    }
    for id in dead {
        let function = module.funcs.get_mut(id).kind.unwrap_local_mut();
        function.block_mut(function.entry_block()).instrs.clear();
        function.builder_mut().func_body().unreachable();
    }
    Ok(module.emit_wasm())
}

#[derive(Default)]
struct Called(HashSet<FunctionId>);

impl Visitor<'_> for Called {
    fn visit_function_id(&mut self, function: &FunctionId) {
        self.0.insert(*function);
    }
}
