//! The address of a view of a pane's repository, or of one of its subagents.

use crate::{Area, ChangedFile, Comparison, Direction, PaneId, Scope, UndoChoice, files::Side};

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Changes,
    Commit,
    Files,
    Subagent,
}

#[derive(Clone, PartialEq)]
pub struct Address {
    pub pane: PaneId,
    pub view: View,
    /// Without a scope, the page shows the first scope that has changes.
    pub scope: Option<Scope>,
    pub base: Option<String>,
    /// The id of the turn, for the scope `turn`. Without one, the last turn is meant.
    pub turn: Option<String>,
    /// If this is set, the page asks whether to undo or redo the turn, or only `file`.
    pub direction: Option<Direction>,
    /// Whether that includes the later turns.
    pub later: bool,
    /// In Changes, the changed file that is scrolled to. In Files, the path of a file, or that of a folder
    /// with a slash at its end.
    pub file: Option<String>,
    pub area: Option<Area>,
    /// The subagent's id.
    pub subagent: Option<String>,
    /// How many files or lines are skipped. For a subagent, the place in its transcript at which the
    /// page ends, or 0 for the last page.
    pub from: usize,
    pub context: Option<u32>,
    /// The line that is scrolled to. For a Markdown file, giving a line shows the source and not
    /// the rendered text.
    pub line: Option<u64>,
}

impl Address {
    pub fn new(pane: PaneId, view: View) -> Self {
        Self {
            pane,
            view,
            scope: None,
            base: None,
            turn: None,
            direction: None,
            later: false,
            file: None,
            area: None,
            subagent: None,
            from: 0,
            context: None,
            line: None,
        }
    }

    /// Reads the query string of a pane's page. A parameter with an empty value counts as missing.
    pub fn parse(pane: PaneId, query: &str) -> Option<Self> {
        let get = |name: &str| {
            let mut pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
            pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value)
        };
        let view = match get("view")?.as_str() {
            "changes" => View::Changes,
            "commit" => View::Commit,
            "files" => View::Files,
            "subagent" => View::Subagent,
            _ => return None,
        };
        let is = |name, value| get(name).as_deref() == Some(value);
        Some(Self {
            pane,
            view,
            scope: Scope::ALL.into_iter().find(|scope| is("scope", scope.as_str())),
            base: get("base"),
            turn: get("turn"),
            direction: [Direction::Undo, Direction::Redo]
                .into_iter()
                .find(|one| is("do", one.as_str())),
            later: is("later", "true"),
            file: get("file"),
            subagent: get("subagent"),
            area: Area::ALL.into_iter().find(|area| is("area", area.as_str())),
            from: get("from").and_then(|from| from.parse().ok()).unwrap_or(0),
            context: get("context").and_then(|lines| lines.parse().ok()),
            line: get("line").and_then(|line| line.parse().ok()),
        })
    }

    /// The address of a file or folder in the Files tab of `pane`.
    pub fn of_file(pane: &PaneId, path: &str) -> Self {
        Self { file: Some(path.to_owned()), ..Self::new(pane.clone(), View::Files) }
    }

    /// The address of the conversation of a subagent of `pane`.
    pub fn of_subagent(pane: &PaneId, id: &str) -> Self {
        Self { subagent: Some(id.to_owned()), ..Self::new(pane.clone(), View::Subagent) }
    }

    /// The address of the changes of the turn with this id, or else of the last turn.
    pub fn of_turn(pane: &PaneId, id: Option<&str>) -> Self {
        let turn = id.map(Into::into);
        Self { scope: Some(Scope::Turn), turn, ..Self::new(pane.clone(), View::Changes) }
    }

    /// The first page of the changes in another scope.
    pub fn in_scope(&self, scope: Scope) -> Self {
        Self { scope: Some(scope), turn: None, ..self.list() }
    }

    /// The first page of the changes in the same scope.
    pub fn list(&self) -> Self {
        Self {
            scope: self.scope,
            base: self.base.clone(),
            turn: self.turn.clone(),
            ..Self::new(self.pane.clone(), View::Changes)
        }
    }

    /// The diff of `file` in the same scope.
    pub fn of_change(&self, file: &ChangedFile) -> Self {
        Self { file: Some(file.path.clone()), area: Some(file.area), ..self.list() }
    }

    /// The page that starts at `from`.
    pub fn page_at(&self, from: usize) -> Self {
        Self { from, line: None, ..self.clone() }
    }

    /// The page before the one that starts at `from`, where a page has `size` files or lines.
    pub fn page_before(&self, from: usize, size: usize) -> Option<Self> {
        (from > 0).then(|| self.page_at(from.saturating_sub(size)))
    }

    pub fn comparison(&self) -> Comparison {
        let scope = self.scope.unwrap_or_default();
        Comparison {
            scope,
            base: self.base.clone().filter(|_| scope == Scope::Branch),
            turn: self.turn.clone().filter(|_| scope == Scope::Turn),
        }
    }

    pub fn undo_choice(&self) -> UndoChoice {
        UndoChoice { paths: self.file.clone().map(|path| vec![path]), later: self.later }
    }

    pub fn query(&self) -> String {
        let view = match self.view {
            View::Changes => "changes",
            View::Commit => "commit",
            View::Files => "files",
            View::Subagent => "subagent",
        };
        let number =
            |number: Option<u64>| number.map(|number| number.to_string()).unwrap_or_default();
        let parameters = [
            ("view", view),
            ("scope", self.scope.map_or("", Scope::as_str)),
            ("base", self.base.as_deref().unwrap_or_default()),
            ("turn", self.turn.as_deref().unwrap_or_default()),
            ("do", self.direction.map_or("", Direction::as_str)),
            ("later", if self.later { "true" } else { "" }),
            ("file", self.file.as_deref().unwrap_or_default()),
            ("area", self.area.map_or("", Area::as_str)),
            ("subagent", self.subagent.as_deref().unwrap_or_default()),
            ("from", &number((self.from > 0).then_some(self.from as u64))),
            ("context", &number(self.context.map(u64::from))),
            ("line", &number(self.line)),
        ];
        encode(&parameters)
    }

    pub fn url(&self) -> String {
        format!("{}?{}", self.pane.page(), self.query())
    }

    /// Where the address's file is loaded from, as an image. With a `side`, that is the file before
    /// or after the change.
    pub fn image_url(&self, side: Option<Side>) -> String {
        let (pane, Comparison { scope, base, turn }) = (self.pane.to_string(), self.comparison());
        let mut parameters =
            vec![("paneId", &*pane), ("path", self.file.as_deref().unwrap_or_default())];
        if let Some(side) = side {
            parameters.extend([
                ("side", if side == Side::Before { "before" } else { "after" }),
                ("scope", scope.as_str()),
                ("base", base.as_deref().unwrap_or_default()),
                ("turn", turn.as_deref().unwrap_or_default()),
                ("area", self.area.map_or("", Area::as_str)),
            ]);
        }
        format!("/api/pane/file?{}", encode(&parameters))
    }
}

/// Makes a query string of those `parameters` that have a value.
pub(crate) fn encode(parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
}
