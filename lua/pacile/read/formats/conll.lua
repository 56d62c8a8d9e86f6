-- CoNLL and CoNLL-U: a token in each line, and an empty line after each sequence.
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"
local limits = require "pacile.read.limits"
local lines = require "pacile.read.formats.conll_lines"
local spelling = require "pacile.data.spelling"

local conll = {}

local UNIVERSAL = { "ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC" }
-- Most words have nothing in these, so there an underscore is a value like any other.
local OFTEN_EMPTY = layout.positions { "FEATS", "DEPS", "MISC" }
local MOST_CAPTURES = 28
-- A second document must start within so many bytes.
local DOCUMENT_BYTES = 1 << 20

---Whether a second document starts, and whether documents have names.
---@param source pacile.Source
local function find_documents(source, first_token_line)
  local offset = 0
  for _ = source.line, first_token_line do
    offset = offset + #source:peek_line(offset)
  end
  while not source.live and #source:text() - source.position < DOCUMENT_BYTES
    and source:more(#source:text() - source.position + 1) do
  end
  local text = source:text():sub(source.position, source.position + DOCUMENT_BYTES)
  return text:find("\n-DOCSTART-", offset, true) or text:find("\n# newdoc", offset, true)
    or text:find("\n#newdoc", offset, true), text:find("newdoc id", 1, true) ~= nil
end

---@param source pacile.Source
---@param head pacile.ConllHead
---@return string[]
local function names_of(source, settings, head, universal)
  local first, names = head.rows[1], {}
  if not first then
    source:refuse(nil, "there are no tokens")
  elseif #first > limits.columns then
    source:refuse({ line = head.line }, "there are more than %d columns", limits.columns)
  end
  for index = 1, #first do
    names[index] = tostring(index)
  end
  names = head.names or universal and UNIVERSAL or settings.header and table.remove(head.rows, 1) or names
  return layout.are_names(names) and names or source:refuse({ line = head.line }, "two columns have the same name")
end

---@class pacile.ConllReader
---@field source pacile.Source
---@field width integer
---@field universal boolean
---@field id? integer the column of CoNLL-U's IDs
---@field header_line? integer
---@field keeps_lines? boolean
---@field plain_line? string|false a pattern
---@field length integer of the sequence so far
---@field document string|integer
---@field documents integer

---Most lines are tokens with one separator between their cells and no other blank, which one match can take apart.
---Its last captures make room for the rest of the record.
---@param separator string
---@param width integer
local function plain_line(separator, width)
  return width <= MOST_CAPTURES
    and "^([^ \t\n#-][^ \t\n]*)" .. (separator .. "([^ \t\n]+)"):rep(width - 1) .. "()()()\n"
end

---Whether a line of CoNLL-U is a word, as opposed to a range of words or an empty node.
---@param self pacile.ConllReader
local function is_word(self, id, line)
  if not id:find("^[0-9]+$") and id:find("^[0-9]+[-.][0-9]+$") then
    return false
  elseif tonumber(id, 10) ~= self.length + 1 then
    self.source:refuse({ line = line }, "the ID is %s, but word %d comes next%s", check.show(id), self.length + 1,
      id == "1" and "; an empty line must end each sentence" or "")
  end
  return true
end

---@param self pacile.ConllReader
---@return pacile.RecordMark? nil for a token
local function mark_of(self, text, cells, line)
  local first = text:byte(1)
  if (first == 35 or first == 45) and (text:find("^%-DOCSTART%-") or text:find("^# *newdoc%f[^a-z_]")) then
    self.documents = self.documents + 1
    self.document = text:match("^#[^=]*= *(.*[^ \n])") or self.documents
  end
  if not cells[1] or cells[1] == "-DOCSTART-" then
    return "end"
  elseif line == self.header_line then
    return "header"
  elseif first == 35 and (self.universal or self.length == 0 and (#cells ~= self.width or lines.is_metadata(text))) then
    return "note"
  elseif #cells ~= self.width then
    self.source:refuse({ line = line }, "there %s here, but %s %d%s", #cells == 1 and "is 1 column"
      or ("are %d columns"):format(#cells), self.universal and "CoNLL-U has" or "the first token has", self.width,
      #cells > self.width and not text:find("\t") and "; if tokens hold spaces, put tabs between the columns" or "")
  end
  return self.id and not is_word(self, cells[self.id], line) and "note" or nil
end

---A record has its line's cells, then its mark, its document and the line itself.
---@param self pacile.ConllReader
local function next_records(self, most)
  local source, width, records, numbers, count = self.source, self.width, {}, {}, 0
  local window, position, line = source:text(), source.position, source.line
  while count < most do
    local cells, mark = self.plain_line and { window:match(self.plain_line, position) }, nil
    local stop = cells and cells[width + 1] or window:find("\n", position, true)
    if not stop then
      break
    elseif not (cells and cells[1]) then
      local text = window:sub(position, stop)
      cells = lines.split(text)
      mark = mark_of(self, text, cells, line)
      self.plain_line = self.plain_line or not mark and plain_line(text:find("\t") and "\t" or " ", width)
    elseif self.id and cells[self.id] ~= tostring(self.length + 1) and not is_word(self, cells[self.id], line) then
      mark = "note"
    end
    self.length = mark == "end" and 0 or mark and self.length or self.length + 1
    cells, count = mark and {} or cells, count + 1
    cells[width + 1], cells[width + 2] = mark, self.document
    cells[width + 3] = (self.keeps_lines or mark == "note") and window:sub(position, stop)
    records[count], numbers[count], position, line = cells, line, stop + 1, line + 1
  end
  source.position, source.line = position, line
  return records, numbers
end

---In CoNLL-U, the first cell takes the place of the tag, and the others take that of the column of their name or join
---MISC. Otherwise they follow the line's.
---@param names string[] of the file's columns
---@return pacile.LineRewriter
local function rewriter(names, universal)
  local places = layout.positions(names)
  return function(text, added, added_names, target)
    local cells, tag = lines.split(text), universal and (target and target.index or places.UPOS)
    local separator = (text:find("\t") or #names == 1 or added[1]:find(" ")) and "\t" or " "
    if not (tag and (places.MISC or not added[2] or added_names[1] == "HEAD")) then
      return table.concat(table.move(added, 1, #added, #cells + 1, cells), separator)
    end
    cells[tag] = added[1]
    for index = 2, #added do
      local own, misc = places[added_names[index]], cells[places.MISC]
      if own or misc then
        cells[own or places.MISC] = own and added[index]
          or (misc == "_" and "" or misc .. "|") .. added_names[index] .. "=" .. added[index]
      end
    end
    return table.concat(cells, "\t")
  end
end

---@param source pacile.Source
---@param settings table<string, any>
---@param format "conll"|"conllu"
---@return pacile.Header
function conll.open(source, settings, format)
  local head = lines.head(source)
  local universal = format == "conllu" or head.names ~= nil
  local names, columns = names_of(source, settings, head, universal), {}
  local function sample(column)
    return lines.column(head.rows, column.index)
  end
  for index, name in ipairs(names) do
    columns[index] = { index = index, name = name, type = "string" }
    local is_blank = universal and not (OFTEN_EMPTY[name] and table.concat(sample(columns[index])):find("[^_]"))
    columns[index].unspecified = is_blank and "_" or nil
  end
  columns[1].counts_tokens = not universal and lines.are_numbered(head) or nil
  local places, width = layout.positions(names), #names
  local has_documents, are_named = find_documents(source, head.line)
  local reader = { source = source, width = width, universal = universal, id = universal and places.ID or nil,
    header_line = settings.header and not universal and head.line, keeps_lines = settings.every_line, length = 0,
    document = 0, documents = 0 }
  return {
    dialect = "conll",
    separator = "\t",
    columns = columns,
    width = width + 3,
    named = universal or settings.header == true,
    may_have_header = not universal and settings.header == nil,
    words = universal and columns[places.FORM] or nil,
    tags = universal and columns[places.UPOS] or nil,
    marks = { index = width + 1 },
    group_column = (has_documents or settings.like and settings.like.group_noun == "document")
      and { index = width + 2, name = "document", noun = "document", is_counted = not are_named } or nil,
    lines = { index = width + 3 },
    sample = sample,
    is_missing = function(text)
      return spelling.trim(text) == ""
    end,
    next_records = function(most)
      return next_records(reader, most)
    end,
    rewrite = rewriter(names, universal),
  }
end

return conll
