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
---@field dates? integer the source column holds stamps, and becomes `count` of their parts from this one on

---@alias pacile.ScanMode "number"|"binary"|"date"|"text"|"skip"

---Text that moves through a file, in room that is used again.
---@class pacile.Window
---@field length fun(self: pacile.Window): integer
---@field from fun(self: pacile.Window, position: integer, most?: integer): string a copy
---@field keep fun(self: pacile.Window, first: integer, last: integer) drops the other bytes
---@field append fun(self: pacile.Window, text: string)
---@field read fun(self: pacile.Window, file: file*, most: integer): integer?, string? appends, and gives the count
---@field find_fault fun(self: pacile.Window, position: integer): integer? the place of a zero byte, or one not UTF-8
local Window = {}

---Turns CRLF and CR into LF, from the position on.
---@param position integer
---@param after_return? boolean the text before it ended in a CR
---@return boolean after_return the same, for the text to come
function Window:unify_line_ends(position, after_return) end

---Dense rows, with room for more.
---@class pacile.RowBlock
---@field shape fun(self: pacile.RowBlock): integer, integer of the rows so far
---@field append fun(self: pacile.RowBlock, part: pacile.Matrix)
---@field select_rows fun(self: pacile.RowBlock, rows: integer[]): pacile.Matrix

---Turns whole lines into a matrix with a column for each column of the file.
---@class pacile.Scanner
local Scanner = {}

---@param column integer
---@param mode pacile.ScanMode
---@param captured? boolean keep the texts too
---@param required? boolean a row in which it is missing is reported as "no_answer", and passed over
function Scanner:set_mode(column, mode, captured, required) end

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

---@param capacity integer rows
---@return pacile.RowBlock? block unless it could never fill one
function Scanner:new_block(capacity) end

---@param window pacile.Window
---@param position integer
---@param line integer
---@param most integer
---@param is_last? boolean no text follows
---@param block? pacile.RowBlock takes dense rows while it has room
---@return pacile.Matrix|pacile.RowBlock|nil rows or the block, if they went there
---@return integer position
---@return integer line
---@return table<integer, string[]> captured by column and row, with gaps for omitted cells
function Scanner:scan(window, position, line, most, is_last, block) end

---Moves bytes from the start of one window to the end of another, through iconv or zlib.
---@class pacile.Converter
local Converter = {}

---@param input pacile.Window
---@param output pacile.Window
---@param most integer about the bytes to add
---@param is_last boolean otherwise it stops before what is incomplete
---@return boolean|string|nil fault it stopped at bytes that are wrong; zlib says how
function Converter:convert(input, output, most, is_last) end

---Reads records that are tables: lists of cells or, with `fields`, nested fields. That tree leads from a key to a
---column, to a further tree, or to false. `place_field` gives the same, and the value, where it leads to none that
---fits.
---@param records table[]
---@param lines integer[]
---@param fields? table
---@param place_field? fun(tree: table, key: any, value: any, line: integer): any, any
---@return pacile.Matrix? rows
---@return table<integer, string[]> captured
function Scanner:take(records, lines, fields, place_field) end

---@class pacile.core.read
---@field window fun(): pacile.Window
---@field decoder fun(encoding: string): pacile.Converter? to UTF-8
---@field inflater fun(): pacile.Converter from gzip
---@field date fun(text: string): number?, ... the stamp of an ISO 8601 date, then its time, month, weekday and hour
---@field number fun(text: string, mark: string): number? correctly rounded; nil unless it is all one finite number
---@field count_lines fun(text: string): integer
---@field word fun(line: string, position: integer): string?, integer an ARFF word, and the position after it
local read = {}

---@param parts (pacile.Matrix|pacile.RowBlock)[]
---@param moves pacile.Move[]
---@param columns integer
---@param sparse boolean
---@param last_use? boolean the result may take the room of the first part, if that is a block
---@return pacile.Matrix
function read.assemble(parts, moves, columns, sparse, last_use) end

---How the numbers in a column repeat.
---@class pacile.Ties
---@field filled integer the cells that are not missing
---@field fractions integer those that are not whole
---@field distinct integer
---@field once integer the values that are in one row
---@field twice integer
---@field adjacent integer the cells that equal the one above
---@field disagreement number over the rows that repeat a value, how far the answer is from its last row's, up to 1
---@field squares number the sum of the squares of those

---@param x pacile.Matrix
---@param columns integer[]
---@param answers? pacile.Matrix
---@return table<integer, pacile.Ties> by column
function read.ties(x, columns, answers) end

---@param x pacile.Matrix
---@param row integer
---@param values pacile.Matrix one for each row
---@return integer the nearest row with another value, or else the row itself
function read.nearest(x, row, values) end

---The whole JSON objects from a position on, with quotes around long whole numbers.
---@param text string
---@param position integer
---@param line integer
---@param most integer
---@return string[] objects
---@return integer[] lines
---@return integer position
---@return integer line
---@return string last the last byte passed that is no blank, if any
function read.json_objects(text, position, line, most) end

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
