import { type Option, optionNames, options } from "../../src/definition/options.ts";

/** An editor reads 2024, true and null as other types than text, where yore keeps their spelling. */
const scalar = { type: ["string", "number", "boolean", "null"] };
const scalarOrList = { type: [...scalar.type, "array"], items: scalar };

function mapping(values: object, keys?: readonly string[]) {
  return { type: ["object", "null"], propertyNames: keys && { enum: keys }, additionalProperties: values };
}

function valueSchema({ kind, choices, keys }: Option) {
  return {
    text: scalar,
    sql: { type: "string" },
    time: { type: ["string", "null"] },
    choice: { enum: choices?.includes("null") ? [...choices, null] : choices },
    boolean: { type: "boolean" },
    percent: { type: "number", minimum: 0, maximum: 100 },
    columns: scalarOrList,
    paths: scalarOrList,
    texts: scalarOrList,
    mapping: mapping(scalar, keys),
    flags: mapping({ type: "array", items: scalar, minItems: 2, maxItems: 2 }, keys),
  }[kind];
}

const properties = optionNames.flatMap((name) => {
  const option = options[name];
  const schema = { description: `${option.meaning}. Default: ${option.default}.`, ...valueSchema(option) };
  return [name, ...(option.aliases ?? [])].map((spelling) => [spelling, schema]);
});

/** What docs/definition.schema.json holds. */
export const jsonSchema = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "yore definition file",
  anyOf: [
    { $ref: "#/definitions/definition" },
    { $ref: "#/definitions/list" },
    { type: "object", required: ["actions"], properties: { actions: { $ref: "#/definitions/list" } } },
  ],
  definitions: {
    list: {
      type: "array",
      items: { anyOf: [{ $ref: "#/definitions/definition" }, { $ref: "#/definitions/otherAction" }] },
    },
    otherAction: {
      description: "Another tool's action, which yore does not run.",
      type: "object",
      required: ["do"],
      properties: { do: { type: "string", not: { enum: options.do.choices } } },
    },
    definition: { type: "object", additionalProperties: false, properties: Object.fromEntries(properties) },
  },
};
