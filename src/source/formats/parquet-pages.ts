/** The values of a Parquet file, a page at a time. The library holds a whole row group, or decodes it again for each slice. */
import { setFlagsFromString } from "node:v8";
import {
  type AsyncBuffer,
  type Compressors,
  type DecodedArray,
  type FileMetaData,
  type ParquetParsers,
  parquetScan,
  parquetSchema,
  type SchemaTree,
} from "hyparquet";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { isFlatColumn } from "hyparquet/src/schema.js";

interface ParquetSource {
  readonly file: AsyncBuffer;
  readonly metadata: FileMetaData;
  readonly compressors: Compressors;
  readonly parsers: Partial<ParquetParsers>;
  readonly utf8: boolean;
}

const batchRows = 500;
/** Nested columns are decoded for as many rows as make this many cells. */
const sliceCells = 500_000;
/** Only statistics of very long values make a page's header longer. */
const usualHeaderBytes = 16_384;

/** The rows in batches, each as the values of every column. */
export async function* columnBatches(
  source: ParquetSource,
): AsyncGenerator<{ count: number; columns: DecodedArray[] }> {
  // A page outlives the young heap, and by default the old one grows to four times what is live before it is swept.
  setFlagsFromString("--heap-growing-percent=100");
  const root = parquetSchema(source.metadata);
  const columns = root.children.map((node) => ({
    parts: (isFlatColumn([root, node]) ? pagesOf : slicesOf)(source, root, node),
    part: [] as DecodedArray,
    used: 0,
  }));
  for (let left = source.metadata.row_groups.reduce((sum, group) => sum + Number(group.num_rows), 0); left > 0; ) {
    for (const column of columns) {
      while (column.used === column.part.length) {
        const { done, value } = await column.parts.next();
        if (done) throw new Error("a column ends before the last row");
        [column.part, column.used] = [value, 0];
      }
    }
    const count = Math.min(batchRows, left, ...columns.map(({ part, used }) => part.length - used));
    yield { count, columns: columns.map(({ part, used }) => part.slice(used, used + count)) };
    for (const column of columns) column.used += count;
    left -= count;
  }
}

async function* pagesOf(source: ParquetSource, root: SchemaTree, node: SchemaTree): AsyncGenerator<DecodedArray> {
  const { element, path } = node;
  const parsers = { ...DEFAULT_PARSERS, ...source.parsers };
  for (const group of source.metadata.row_groups) {
    const chunk = group.columns.find((each) => !each.file_path && each.meta_data?.path_in_schema[0] === element.name);
    const meta = chunk?.meta_data;
    if (!meta) throw new Error(`a row group lacks the column ${element.name}`);
    const decoder = { ...source, ...meta, element, parsers, pathInSchema: path, schemaPath: [root, node] };
    let at = Number(meta.dictionary_page_offset || meta.data_page_offset);
    const end = at + Number(meta.total_compressed_size);
    const readerOf = async (length: number): Promise<{ view: DataView; offset: number }> => ({
      view: new DataView(await source.file.slice(at, Math.min(at + length, end))),
      offset: 0,
    });
    const headerWithin = async (length: number): Promise<ReturnType<typeof parquetHeader>> => {
      const reader = await readerOf(length);
      const header = parquetHeader(reader);
      if (reader.offset >= length || !(header.compressed_page_size >= 0)) throw new Error("a page has no header");
      at += reader.offset;
      return header;
    };
    let dictionary: DecodedArray | undefined;
    for (let left = Number(group.num_rows); left > 0; ) {
      const header = await headerWithin(usualHeaderBytes).catch(() => headerWithin(end - at));
      const { data = [] } = readPage(await readerOf(header.compressed_page_size), header, decoder, dictionary, 0);
      at += header.compressed_page_size;
      if (header.type === "DICTIONARY_PAGE") dictionary = convert(data, decoder);
      else {
        yield data.length > left ? data.slice(0, left) : data;
        left -= data.length;
      }
    }
  }
}

/** A row of a list or a map may run on into the next page, so the library has to put those together. */
async function* slicesOf(source: ParquetSource, root: SchemaTree, node: SchemaTree): AsyncGenerator<DecodedArray> {
  const scan = await parquetScan(source);
  for (const group of scan.ranges) {
    // Each slice walks its group from the start, so a huge group gets no more slices than this.
    const step = Math.ceil(Math.max(sliceCells / root.children.length, (group.rowEnd - group.rowStart) / 64));
    for (let rowStart = group.rowStart; rowStart < group.rowEnd; rowStart += step)
      yield scan.readColumn({ column: node.element.name, rowStart, rowEnd: Math.min(rowStart + step, group.rowEnd) });
  }
}
