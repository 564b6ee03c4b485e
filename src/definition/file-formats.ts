export const fileFormats = ["csv", "xlsx", "json", "jsonl", "parquet"] as const;
export type FileFormat = (typeof fileFormats)[number];

/** The path that stands for standard input. */
export const standardInput = "-";

const endings: Readonly<Record<FileFormat, RegExp>> = {
  csv: /\.(csv|tsv|psv|tab|txt)(\.gz)?$/i,
  xlsx: /\.xls[xm](\.gz)?$/i,
  json: /\.json(\.gz)?$/i,
  jsonl: /\.(jsonl|ndjson)(\.gz)?$/i,
  parquet: /\.(parquet|pq)(\.gz)?$/i,
};

/** The format that a file's name tells, if it is one that yore reads. */
export function formatInName(path: string): FileFormat | undefined {
  return fileFormats.find((format) => endings[format].test(path));
}
