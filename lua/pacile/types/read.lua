---@meta

---Where a run of `count` source columns goes, or one source column of codes from 0. With `codes`, code c is 1 in
---the column or columns codes[c + 1] (0 for none). With `values`, it is values[c + 1] in column `to`.
---A missing code makes `count` columns missing.
---@class pacile.Move
---@field from integer
---@field to integer
---@field count integer
---@field codes? (integer|integer[])[]
---@field values? number[]
---@field dates? true the source column holds stamps, and becomes the first `count` of their parts

---@alias pacile.ScanMode "number"|"binary"|"date"|"text"|"skip"

---Turns whole lines into a matrix with a column for each column of the file.
---@class pacile.Scanner
local Scanner = {}

---@param column integer
---@param mode pacile.ScanMode
---@param captured? boolean keep the texts too
function Scanner:set_mode(column, mode, captured) end

---Lets blanks separate the values of ARFF, or a quote that can't be a cell's own be text.
---@param liberty "weka"|"stray_quotes"|"unquoted_rows" the last as if it had met such a quote
function Scanner:allow(liberty) end

---From now on, the captures have the line on which each row starts, as the column 0.
function Scanner:capture_lines() end

---Until the decimal mark is set, the scanner reads only whole numbers by itself.
---@param mark string
function Scanner:set_mark(mark) end

---@return integer? lowest LIBSVM index so far
---@return integer? highest
function Scanner:index_range() end

---@param text string
---@param position integer
---@param line integer
---@param most integer
---@param is_last? boolean no text follows
---@return pacile.Matrix? rows
---@return integer position
---@return integer line
---@return table<integer, string[]> captured by column and row, with gaps for omitted cells
function Scanner:scan(text, position, line, most, is_last) end

---Converts to UTF-8 with iconv.
---@class pacile.Decoder
local Decoder = {}

---@param bytes string
---@param position integer
---@param is_last boolean otherwise it stops before an incomplete character
---@return string text
---@return integer position
---@return boolean invalid it stopped at bytes that are wrong
function Decoder:decode(bytes, position, is_last) end

---@class pacile.core.read
---@field unify_line_ends fun(text: string): string
---@field decoder fun(encoding: string): pacile.Decoder?
---@field date fun(text: string): number?, ... the stamp of an ISO 8601 date, then its time, month, weekday and hour
---@field number fun(text: string, mark: string): number? correctly rounded; nil unless it is all one finite number
---@field count_lines fun(text: string): integer
---@field word fun(line: string, position: integer): string?, integer an ARFF word, and the position after it
---@field place fun(block: pacile.Matrix, to: integer, part: pacile.Matrix): integer the rows that fit
---@field assemble fun(parts: pacile.Matrix[], pieces: pacile.Move[], columns: integer, sparse: boolean): pacile.Matrix
local read = {}

---Splits one record. Returns nothing if it has no end or its quotes are wrong.
---@param text string
---@param position integer
---@param separator string
---@param format string "csv", "unquoted" or "arff"; or, for a list in braces, "braced" or "tokens"
---@param most integer the cells to return
---@return string[]? cells
---@return integer stop the position of the line feed or brace that ends it
---@return integer count
---@return integer filled the cells that are not empty
function read.record(text, position, separator, format, most) end

---@param separator string
---@param format string "csv", "unquoted", "arff" or "libsvm"
---@param width integer
---@param known table<integer, table<string, number>> for each column, the values of texts
---@param resolve fun(text: string, column: integer, line: integer, literal: boolean): number for all other texts
---@param report fun(kind: string, line: integer, text: string, number: integer): any
---@param header? string a line that is reported and passed over
---@return pacile.Scanner
function read.scanner(separator, format, width, known, resolve, report, header) end

---@class pacile.core
---@field read pacile.core.read
