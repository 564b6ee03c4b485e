import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import type { ErrorCode } from "../error-codes.ts";
import { type Problem, Refusal } from "../refusal.ts";
import { formatCount } from "../text/count.ts";

export const maxDefinitionBytes = 1_000_000;
const maxAliases = 1_000;

/** One `name: value` of a mapping. */
export interface Member {
  readonly name: string;
  readonly key: Node;
  readonly value: Node | undefined;
}

/**
 * A YAML text in which every scalar is text, so that `no`, `007` and `9999-12-31` keep their spelling.
 * It gathers the problems found in it, so that all can be reported at once.
 */
export class YamlFile {
  readonly document: Document;
  private readonly label: string;
  private readonly lines = new LineCounter();
  private readonly problems = new Map<string, Problem>();
  private readonly anchored = new Map<Alias, Node>();
  private readonly merged = new Map<YAMLMap, Member[]>();

  constructor(text: string, label: string = "definition") {
    this.label = label;
    if (Buffer.byteLength(text) > maxDefinitionBytes) throw tooLarge(label);
    const settings = { schema: "failsafe", lineCounter: this.lines, prettyErrors: false, uniqueKeys: false } as const;
    this.document = parseDocument(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), settings);
    // Later syntax errors mostly follow from the first.
    const [error] = this.document.errors;
    if (error) throw new Refusal(syntaxProblem(error, `${label}:${this.lines.linePos(error.pos[0]).line}`, text));
    this.resolveAliases();
    this.refuseProblems();
  }

  /** `histories/customer.yaml:3` */
  where(node: Node | undefined): string {
    return node?.range ? `${this.label}:${this.lines.linePos(node.range[0]).line}` : this.label;
  }

  complain(node: Node | undefined, code: ErrorCode, cause: string, fix: string): undefined {
    const located = `${this.where(node)}: ${cause}`;
    this.problems.set(located, { code, cause: located, fix });
  }

  refuseProblems(): void {
    if (this.problems.size > 0) throw new Refusal([...this.problems.values()]);
  }

  resolve(node: unknown): Node | undefined {
    if (isAlias(node)) return this.anchored.get(node);
    return isNode(node) ? node : undefined;
  }

  /** A list's items; anything else is a list of one. */
  items(node: Node): Node[] {
    return isSeq(node) ? node.items.flatMap((item) => this.resolve(item) ?? []) : [node];
  }

  /** A mapping's own members, then those that it takes from others by `<<`. */
  members(map: YAMLMap): Member[] {
    const known = this.merged.get(map);
    if (known) return known;
    this.merged.set(map, []);
    const members = new Map<string, Member>();
    const inherited: Member[] = [];
    for (const pair of map.items) {
      const key = this.resolve(pair.key) ?? map;
      const value = this.resolve(pair.value);
      const name = scalarText(key);
      if (name === undefined) this.complain(key, "bad_yaml", "A name here is not text.", "Put it in single quotes.");
      else if (name === "<<" && value && isPlain(key)) inherited.push(...this.inherit(value));
      else if (members.has(name)) this.complain(key, "bad_option", `${name} is given twice.`, "Remove one of them.");
      else members.set(name, { name, key, value });
    }
    for (const member of inherited) if (!members.has(member.name)) members.set(member.name, member);
    this.merged.set(map, [...members.values()]);
    return [...members.values()];
  }

  private inherit(node: Node): Member[] {
    return this.items(node).flatMap((item) =>
      isMap(item) ? this.members(item) : (this.complain(item, "bad_yaml", "<< needs a mapping.", "Name one.") ?? []),
    );
  }

  private resolveAliases(): void {
    const anchors = new Map<string, Node>();
    let aliases = 0;
    visit(this.document, {
      Node: (_key, node) => {
        if (!isAlias(node)) {
          if (node.anchor) anchors.set(node.anchor, node);
          return;
        }
        if (++aliases > maxAliases) throw limitRefusal(`${this.label} has over ${formatCount(maxAliases)} aliases.`);
        const anchored = anchors.get(node.source);
        if (anchored) this.anchored.set(node, anchored);
        else this.complain(node, "bad_yaml", `No anchor &${node.source} comes before this alias.`, quotingAdvice);
      },
    });
  }
}

export const quotingAdvice = `Put single quotes round a value that holds ": " or starts with a sign such as {, " or *.`;

export function scalarText(node: Node | undefined): string | undefined {
  return isScalar(node) ? String(node.value ?? "") : undefined;
}

/** Nothing, or YAML's null, stands here. */
export function isBlank(node: Node | undefined): boolean {
  return !node || (isPlain(node) && /^(|~|null|Null|NULL)$/.test(scalarText(node) ?? ""));
}

function isPlain(node: Node): boolean {
  return isScalar(node) && node.type === "PLAIN";
}

export function tooLarge(label: string): Refusal {
  return limitRefusal(`${label} is over ${formatCount(maxDefinitionBytes)} bytes.`);
}

function limitRefusal(cause: string): Refusal {
  return new Refusal({ code: "definition_too_large", cause, fix: "Split it into several definition files." });
}

function syntaxProblem(error: YAMLError, where: string, text: string): Problem {
  if (error.code === "MULTIPLE_DOCS") {
    const fix = "Write several definitions as one list, each starting with a dash.";
    return { code: "bad_yaml", cause: `${where}: A second YAML document starts here.`, fix };
  }
  const fix = /(^|:)\u00a0/m.test(text)
    ? "The file has no-break spaces, as text copied from a web page does. Replace them with plain ones."
    : `Indent with spaces, and line up the options of one definition. ${quotingAdvice}`;
  return { code: "bad_yaml", cause: `${where}: This is not valid YAML: ${error.message.slice(0, 200)}.`, fix };
}
