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
    /// Called only by the tools that need the gate, so that the others work without a store or a token.
    pub enter: &'a dyn Fn() -> Result<CallerSession, ToolError>,
    pub watch: Watch<'a>,
    /// Whether the caller has taken the call back.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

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
            properties.extend(
                T::SETTINGS
                    .iter()
                    .map(|setting| (setting.to_string(), setting_schema(*setting, T::RANGE))),
            );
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

    pub fn call(&self, arguments: Value, session: Session<'_>) -> Result<Value, ToolError> {
        let Value::Object(mut arguments) = arguments else {
            return Err(ToolError::bad("the arguments must be one JSON object"));
        };
        arguments.retain(|_, value| !value.is_null());
        arguments.keys().try_for_each(|name| self.takes(name))?;
        (self.run)(arguments, session)
    }

    /// A misspelt argument is refused, since what it holds would go unjudged. `tool` and `tools` are one argument.
    fn takes(&self, name: &str) -> Result<(), ToolError> {
        let names = || self.arguments().map(|(name, _)| name.as_str());
        let singular = name
            .strip_suffix('s')
            .filter(|name| ["tool", "domain"].contains(name));
        if names().any(|known| known == name || Some(known) == singular) {
            return Ok(());
        }
        let guess = nearest(name, names().zip(names()))
            .map(|near| format!("did you mean `{near}`? "))
            .unwrap_or_default();
        Err(ToolError::bad(format!(
            "unknown argument `{}`: {guess}{} takes {}",
            excerpt(name),
            self.name,
            join(names(), ", ")
        )))
    }
}

fn run<T: Run>(mut arguments: Object, session: Session<'_>) -> Result<Value, ToolError> {
    let mut choices = Choices::default();
    for &setting in T::SETTINGS {
        if let Some(value) = arguments.shift_remove(setting.name()) {
            let text = serde_json::from_value(value.clone())
                .map_or_else(|_| value.to_string(), |Scalar(text)| text);
            choices.insert(
                setting,
                setting.choose(&text, T::RANGE).map_err(ToolError::bad)?,
            );
        }
    }
    let result = wire::from_value::<T>(arguments.into())?.run(&Call { session, choices })?;
    serde_json::to_value(Signed {
        result,
        disclaimer: DISCLAIMER,
        terms: TERMS,
    })
    .map_err(|error| ToolError::new(ErrorCode::Unavailable, error))
}

/// With no `$ref`, which several clients do not follow.
fn schema<T: JsonSchema>() -> Object {
    // Some clients warn at length of a number's format, such as `uint`, that JSON Schema does not have.
    let plain = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
        if schema
            .get("format")
            .and_then(Value::as_str)
            .is_some_and(|format| !format.starts_with("date"))
        {
            schema.remove("format");
        }
    });
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(plain);
    let mut schema = std::mem::take(
        settings
            .into_generator()
            .into_root_schema_for::<T>()
            .ensure_object(),
    );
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
        schema.extend((default != Choice::Unset).then(|| ("default".into(), json!(default))));
    }
    schema
}
