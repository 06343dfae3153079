//! What a tool is: typed arguments, the settings that it takes, a typed result and a function.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{CallerSession, DISCLAIMER, ErrorCode, TERMS, ToolError};
use crate::base::{Keyword, excerpt, join, nearest};
use crate::rules::policy::wire::{self, Scalar};
use crate::rules::policy::{Choice, Choices, Kind, Range, Setting, Settings};
use crate::services::gate::Watch;

type Object = Map<String, Value>;

/// What a tool does with the owner's store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Works on the text that it is given, and keeps nothing.
    Open,
    /// Reads the owner's store.
    Reads,
    /// Adds to the owner's store.
    Records,
}

/// What a face lends to a tool for one call.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    /// When the call reached the face.
    pub came_at: std::time::Instant,
    /// Called only by the tools that need the gate, so that the others work without a store or a token.
    pub enter: &'a dyn Fn() -> Result<CallerSession, ToolError>,
    pub watch: Watch<'a>,
    /// Whether the caller has taken the call back.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// What a tool gets beside its own arguments.
pub(super) struct Call<'a> {
    pub session: Session<'a>,
    /// The settings that came as arguments.
    pub choices: Choices,
}

impl Call<'_> {
    pub fn settings(&self) -> Settings {
        Settings::default().with_choices(&self.choices)
    }
}

/// A tool's arguments. Their doc comment is the description that models read.
pub(super) trait Run: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    const TITLE: &'static str;
    const SETTINGS: &'static [Setting] = &[];
    const RANGE: Range = Range::Argument;
    const ACCESS: Access = Access::Open;
    type Output: Serialize + JsonSchema;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError>;
}

/// A row of the table: one tool with its types erased, so that every face can list and call it.
pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: String,
    pub access: Access,
    pub input_schema: Object,
    pub output_schema: fn() -> Object,
    run: fn(Object, Session<'_>) -> Result<Value, ToolError>,
}

#[derive(Serialize, JsonSchema)]
struct Signed<T> {
    #[serde(flatten)]
    result: T,
    disclaimer: &'static str,
    terms: &'static str,
}

impl Tool {
    pub(super) fn of<T: Run>() -> Self {
        let mut input_schema = schema::<T>();
        let description = input_schema.shift_remove("description");
        if let Value::Object(properties) = input_schema.entry("properties").or_insert(json!({})) {
            for &setting in T::SETTINGS {
                properties.insert(setting.to_string(), setting_schema(setting, T::RANGE));
            }
        }
        input_schema.insert("additionalProperties".into(), false.into());
        Self {
            name: T::NAME,
            title: T::TITLE,
            description: description
                .as_ref()
                .and_then(Value::as_str)
                .unwrap_or_default()
                .replace('\n', " "),
            access: T::ACCESS,
            input_schema,
            output_schema: schema::<Signed<T::Output>>,
            run: run::<T>,
        }
    }

    /// Each argument's schema, by name.
    pub fn arguments(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.input_schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
    }

    /// Checks the names of the arguments and runs the tool. A null argument counts as left out.
    pub fn call(&self, arguments: Value, session: Session<'_>) -> Result<Value, ToolError> {
        let Value::Object(mut arguments) = arguments else {
            return Err(ToolError::bad("the arguments must be one JSON object"));
        };
        arguments.retain(|_, value| !value.is_null());
        // A misspelt argument is refused, since what it holds would go unjudged.
        for name in arguments.keys() {
            if !self.takes(name) {
                return Err(self.unknown_argument(name));
            }
        }
        (self.run)(arguments, session)
    }

    fn argument_names(&self) -> impl Iterator<Item = &str> {
        self.arguments().map(|(name, _)| name.as_str())
    }

    /// Whether the tool has this argument. `tools` and `domains` also stand for their singulars.
    fn takes(&self, name: &str) -> bool {
        let singular = match name {
            "tools" => "tool",
            "domains" => "domain",
            other => other,
        };
        self.argument_names()
            .any(|known| known == name || known == singular)
    }

    fn unknown_argument(&self, name: &str) -> ToolError {
        let guess = match nearest(name, self.argument_names().map(|known| (known, known))) {
            Some(known) => format!("did you mean `{known}`? "),
            None => String::new(),
        };
        ToolError::bad(format!(
            "unknown argument `{}`: {guess}{} takes {}",
            excerpt(name),
            self.name,
            join(self.argument_names(), ", ")
        ))
    }
}

/// Removes the tool's settings from its arguments, and reads them.
fn take_settings<T: Run>(arguments: &mut Object) -> Result<Choices, ToolError> {
    let mut choices = Choices::default();
    for &setting in T::SETTINGS {
        let Some(value) = arguments.shift_remove(setting.name()) else {
            continue;
        };
        // A list or an object goes on as JSON text, so that the setting's own error says what it takes.
        let text = match serde_json::from_value(value.clone()) {
            Ok(Scalar(text)) => text,
            Err(_) => value.to_string(),
        };
        let choice = setting.choose(&text, T::RANGE).map_err(ToolError::bad)?;
        choices.insert(setting, choice);
    }
    Ok(choices)
}

fn run<T: Run>(mut arguments: Object, session: Session<'_>) -> Result<Value, ToolError> {
    let choices = take_settings::<T>(&mut arguments)?;
    let tool = wire::from_value::<T>(arguments.into())?;
    let result = tool.run(&Call { session, choices })?;
    serde_json::to_value(Signed {
        result,
        disclaimer: DISCLAIMER,
        terms: TERMS,
    })
    .map_err(|error| ToolError::new(ErrorCode::Unavailable, error))
}

/// Some clients warn at length about a number's format, such as `uint`, that JSON Schema does not have.
fn remove_number_format(schema: &mut schemars::Schema) {
    if let Some(format) = schema.get("format").and_then(Value::as_str)
        && !format.starts_with("date")
    {
        schema.remove("format");
    }
}

/// The type's schema with everything inlined, since several clients do not follow `$ref`.
fn schema<T: JsonSchema>() -> Object {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(schemars::transform::RecursiveTransform(
            remove_number_format,
        ));
    let mut root = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(root.ensure_object());
    schema.retain(|key, _| key != "$schema" && key != "title");
    schema.insert("type".into(), "object".into());
    schema
}

pub(super) fn setting_schema(setting: Setting, range: Range) -> Value {
    let mut schema = match setting.kind(range) {
        Kind::Number { min, max } => json!({ "type": "number", "minimum": min, "maximum": max }),
        Kind::Whole { min, max } => json!({ "type": "integer", "minimum": min, "maximum": max }),
        Kind::Word(words) => json!({ "type": "string", "enum": words }),
    };
    if let Value::Object(schema) = &mut schema {
        schema.insert("description".into(), setting.meaning().into());
        let default = Settings::default().get(setting);
        if default != Choice::Unset {
            schema.insert("default".into(), json!(default));
        }
    }
    schema
}
