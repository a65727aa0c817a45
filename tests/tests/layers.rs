//! Imports point one way: a module of `core/src` uses only those that `lib.rs` lists before it, and the folders inside
//! one form no cycle.
//!
//! It reads `use` items and paths that start at `crate` or `super`, in macros too, and follows each re-export to the
//! module that declares the item. Unit tests may use anything.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};

type Path = Vec<String>;
/// The text of a file, from its path below `core/src`.
type Files<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
struct Module {
    /// In the order of their declarations.
    children: Vec<String>,
    is_folder: bool,
    declared: BTreeSet<String>,
    exported: BTreeSet<String>,
    imports: BTreeMap<String, Path>,
    /// Every path that it names. A glob ends in `*`.
    paths: Vec<Path>,
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Path, Module>,
    /// The module of each `#[macro_export]`, which is named from the root.
    macros: BTreeMap<String, Path>,
}

/// A word or a sign, or an opening bracket with what it holds.
struct Token {
    text: String,
    inside: Vec<Token>,
}

/// The tokens without their literals, which a doc comment's text is too.
fn lex(stream: TokenStream) -> Vec<Token> {
    let token = |tree: TokenTree| match tree {
        TokenTree::Literal(_) => None,
        TokenTree::Group(group) => {
            let bracket = match group.delimiter() {
                Delimiter::Brace => "{",
                Delimiter::Bracket => "[",
                Delimiter::Parenthesis | Delimiter::None => "(",
            };
            Some(Token { text: bracket.into(), inside: lex(group.stream()) })
        }
        other => Some(Token { text: other.to_string(), inside: Vec::new() }),
    };
    stream.into_iter().filter_map(token).collect()
}

fn text(token: Option<&Token>) -> &str {
    token.map_or("", |token| &token.text)
}

/// The tokens with no spaces and no closing brackets.
fn flat(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text.clone() + &flat(&token.inside)).collect()
}

fn is_name(token: Option<&Token>) -> bool {
    text(token).starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn is_separator(tokens: &[Token], at: usize) -> bool {
    text(tokens.get(at)) == ":" && text(tokens.get(at + 1)) == ":"
}

fn braced(token: Option<&Token>) -> Option<&[Token]> {
    token.filter(|token| token.text == "{").map(|token| &*token.inside)
}

fn joined(start: &[String], rest: &[String]) -> Path {
    [start, rest].concat()
}

impl Module {
    /// Reads the tree after `use`.
    fn import(&mut self, prefix: &[String], tree: &[Token], is_public: bool) {
        let words = tree.iter().map(|token| token.text.clone()).filter(|word| !["{", ":", "$"].contains(&&**word));
        let words: Path = words.collect();
        let path = joined(prefix, words.split(|word| word == "as").next().unwrap());
        if let Some(list) = braced(tree.last()) {
            let branches = list.split(|token| token.text == ",").filter(|branch| !branch.is_empty());
            return branches.for_each(|branch| self.import(&path, branch, is_public));
        }
        let name = joined(prefix, &words).into_iter().rfind(|word| word != "self").unwrap();
        self.exported.extend(is_public.then(|| name.clone()));
        self.imports.insert(name, path.clone());
        self.paths.push(path);
    }
}

impl Crate {
    fn read(files: Files) -> Crate {
        let mut this = Crate::default();
        this.file(&[], &files("lib.rs").unwrap(), files);
        this
    }

    fn file(&mut self, at: &[String], source: &str, files: Files) {
        let tokens = source.parse().unwrap_or_else(|error| panic!("{at:?} is not Rust: {error}"));
        self.scan(at, &lex(tokens), files);
    }

    fn scan(&mut self, at: &[String], tokens: &[Token], files: Files) {
        let end_of = |start: usize, ends: &[&str]| {
            (start..tokens.len()).find(|&index| ends.contains(&&*tokens[index].text)).unwrap_or(tokens.len())
        };
        let (mut next, mut is_exported) = (0, false);
        self.modules.entry(at.to_vec()).or_default();
        while let Some(token) = tokens.get(next) {
            let (module, before) = (self.modules.get_mut(at).unwrap(), tokens[..next].last());
            next += 1;
            let following = tokens.get(next);
            match &*token.text {
                "[" if text(before) == "#" => {
                    let attribute = flat(&token.inside);
                    is_exported |= attribute == "macro_export";
                    if attribute == "cfg(test" || attribute.starts_with("cfg(all(test,") {
                        next = end_of(next, &[";", "{"]) + 1;
                    }
                }
                "macro_rules" if std::mem::take(&mut is_exported) => {
                    self.macros.insert(text(tokens.get(next + 1)).into(), at.to_vec());
                }
                "struct" | "enum" | "trait" | "type" | "fn" | "const" | "static" => {
                    module.declared.insert(text(following).into());
                }
                // `use<..>` lists what an opaque type captures.
                "use" if text(following) != "<" => {
                    let end = end_of(next, &[";"]);
                    module.import(&[], &tokens[next..end], ["pub", "("].contains(&text(before)));
                    next = end;
                }
                "mod" if is_name(following) => {
                    self.child(at, text(following).into(), braced(tokens.get(next + 1)), files);
                    next += 2;
                }
                root @ ("crate" | "shapegrad" | "super") if is_separator(tokens, next) => {
                    let mut path = vec![root.to_owned()];
                    while is_separator(tokens, next) && is_name(tokens.get(next + 2)) {
                        path.push(tokens[next + 2].text.clone());
                        next += 3;
                    }
                    module.paths.push(path);
                }
                _ if token.inside.is_empty() => {}
                _ => self.scan(at, &token.inside, files),
            }
        }
    }

    fn child(&mut self, parent: &[String], name: String, body: Option<&[Token]>, files: Files) {
        let at = joined(parent, std::slice::from_ref(&name));
        let module = self.modules.get_mut(parent).unwrap();
        module.children.push(name);
        module.is_folder |= body.is_none();
        if let Some(body) = body {
            return self.scan(&at, body, files);
        }
        let stem = at.join("/");
        let source = files(&format!("{stem}.rs")).or_else(|| files(&format!("{stem}/mod.rs")));
        self.file(&at, &source.unwrap_or_else(|| panic!("the module {stem} has no file")), files);
    }

    /// The module that a path names, or that declares the item that it names. Another crate's has none.
    fn home(&self, from: &[String], path: &[String]) -> Option<Path> {
        let mut at = from.to_vec();
        for (position, name) in path.iter().enumerate() {
            let module = &self.modules[&at];
            match &**name {
                "crate" | "shapegrad" => at.clear(),
                "super" => drop(at.pop()),
                "self" | "*" => {}
                _ if module.children.contains(name) => at.push(name.clone()),
                _ if at.is_empty() && self.macros.contains_key(name) => return Some(self.macros[name].clone()),
                _ if position > 0 && module.declared.contains(name) => break,
                _ => {
                    if let Some(import) = module.imports.get(name).filter(|import| import[0] != *name) {
                        return self.home(&at, &joined(import, &path[position + 1..]));
                    }
                    return (position > 0).then(|| self.through_globs(&at, &path[position..]).unwrap_or(at));
                }
            }
        }
        Some(at)
    }

    fn through_globs(&self, at: &[String], path: &[String]) -> Option<Path> {
        let has_name = |module: &Module| module.declared.contains(&path[0]) || module.exported.contains(&path[0]);
        let module = Some(&self.modules[at]).filter(|module| !has_name(module))?;
        let globs = module.paths.iter().filter(|glob| glob.last().is_some_and(|last| last == "*"));
        let source = globs.filter_map(|glob| self.home(at, glob)).find(|source| has_name(&self.modules[source]))?;
        self.home(&source, &joined(&["self".into()], path))
    }

    /// Each use of one module by another that does not hold it: the two that stand side by side, and the path.
    fn uses(&self) -> impl Iterator<Item = (Path, Path, String)> {
        let paths = self.modules.iter().flat_map(|(from, module)| module.paths.iter().map(move |path| (from, path)));
        paths.filter_map(|(from, path)| {
            let to = self.home(from, path)?;
            let fork = from.iter().zip(&to).position(|(a, b)| a != b)?;
            Some((
                from[..=fork].to_vec(),
                to[..=fork].to_vec(),
                format!("{} uses {}", from.join("::"), path.join("::")),
            ))
        })
    }

    fn faults(&self) -> Vec<String> {
        let rank = |name: &String| self.modules[&Path::new()].children.iter().position(|child| child == name);
        let (layers, inner): (Vec<_>, Vec<_>) = self.uses().partition(|(from, ..)| from.len() == 1);
        let upward = layers.iter().filter(|(from, to, _)| rank(&to[0]) > rank(&from[0]));
        let mut faults: Vec<_> = upward.map(|(_, to, path)| format!("{path}, but {} comes later", to[0])).collect();

        // This would bring in every layer, under names that no path shows.
        for (from, module) in self.modules.iter().filter(|(from, _)| !from.is_empty()) {
            let is_everything = |path: &Path| path.ends_with(&["*".into()]) && self.home(from, path) == Some(vec![]);
            if module.paths.iter().any(is_everything) {
                faults.push(format!("{} imports the whole crate", from.join("::")));
            }
        }

        let is_folder = |path: &Path| self.modules[path].is_folder;
        let edges: Vec<_> = inner.iter().filter(|(from, to, _)| is_folder(from) && is_folder(to)).collect();
        for (from, to, path) in &edges {
            let (mut reached, mut unvisited) = (BTreeSet::new(), vec![to]);
            while let Some(folder) = unvisited.pop() {
                if reached.insert(folder) {
                    unvisited.extend(edges.iter().filter(|edge| edge.0 == *folder).map(|edge| &edge.1));
                }
            }
            faults.extend(reached.contains(from).then(|| format!("{path}, in a cycle of folders")));
        }
        faults
    }
}

fn core(file: &str) -> Option<String> {
    std::fs::read_to_string(format!("{}/../core/src/{file}", env!("CARGO_MANIFEST_DIR"))).ok()
}

/// The faults of the library with more code at the end of a file.
fn faults_with(file: &str, line: &str) -> Vec<String> {
    Crate::read(&|name| core(name).map(|source| if name == file { source + line } else { source })).faults()
}

#[test]
fn imports_point_one_way() {
    let faults = Crate::read(&core).faults();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_use_of_a_later_module_is_found_however_it_is_spelled() {
    let cases = [
        ("use crate::nn::Linear;", "crate::nn::Linear, but nn"),
        ("use crate::{device::{Array, Dims}, optim::{self as later}};", "crate::optim::self, but optim"),
        ("use crate::Tensor;", "crate::Tensor, but tensor"),
        ("use super::super::rules;", "super::super::rules, but rules"),
        ("use crate::prelude::*;", "crate::prelude::*, but prelude"),
        ("fn f() { crate::Rng::new(0); }", "crate::Rng::new, but random"),
        ("fn f() { crate::constant!(1); }", "crate::constant, but tensor"),
        ("macro_rules! m { () => { $crate::__private::Slot } }", "crate::__private::Slot, but adjoint"),
    ];
    let lines = cases.map(|(line, _)| line).concat() + "use crate::*;";
    let mut expected = cases.map(|(_, fault)| format!("graph::node uses {fault} comes later")).to_vec();
    expected.push("graph::node imports the whole crate".into());
    assert_eq!(faults_with("graph/node.rs", &lines), expected);
}

#[test]
fn a_cycle_of_folders_is_found() {
    let faults = faults_with("device/gpu/cache.rs", "use crate::device::cuda::Cuda;");
    let fault = "device::gpu::cache uses crate::device::cuda::Cuda, in a cycle of folders";
    assert!(faults.iter().any(|found| found == fault), "{faults:?}");
}

#[test]
fn comments_text_and_unit_tests_are_no_use() {
    let lines = "/// [`crate::nn`]\nconst TEXT: &str = \"crate::nn\"; #[cfg(test)] mod more { use crate::nn; }";
    assert_eq!(faults_with("graph/node.rs", lines), [""; 0]);
}
