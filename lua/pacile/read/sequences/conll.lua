-- CoNLL and CoNLL-U: a token in each line, and an empty line after each sequence.
local check = require "pacile.support.check"
local columns = require "pacile.read.sequences.columns"
local layout = require "pacile.data.layout"
local limits = require "pacile.read.limits"
local spelling = require "pacile.data.spelling"

local conll = {}

local UNIVERSAL = { "ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC" }
local SAMPLED_LINES, MOST_CAPTURES, MOST_LONE_SHARE = 200, 30, 1 / 3
local LOOKED_AT_BYTES = 1 << 20

---Tabs part the cells of a line that has any, so that a token may hold spaces.
---@param line string
---@return string[]
function conll.split(line)
  local cells, count = {}, 0
  if line:find("\t", 1, true) and line:find("[^ \t] *\t[ \t]*[^ \t\n]") then
    for cell in line:gmatch("([^\t\n]*)[\t\n]") do
      count = count + 1
      cells[count] = (cell:byte(1) == 32 or cell:byte(-1) == 32) and spelling.trim(cell) or cell
    end
    while cells[count] == "" do
      cells[count], count = nil, count - 1
    end
  else
    for cell in line:gmatch("[^ \t\n]+") do
      count = count + 1
      cells[count] = cell
    end
  end
  return cells
end

---A line such as "# sent_id = 7". Any other that starts with # is a comment only if it can't be a token.
---@param line string
---@return boolean
function conll.is_metadata(line)
  return line:find("^# *[A-Za-z][A-Za-z0-9_. ]* = ") ~= nil and not line:find("^#[^ ]+ = [^ ]+\n")
end

---@param cells string[]
---@return boolean
function conll.is_universal(cells)
  return #cells == #UNIVERSAL and cells[1]:find("^[01][-.]?[0-9]*$") ~= nil
end

---@param line string
---@return boolean
local function starts_document(line)
  return line:find("^%-DOCSTART%-") ~= nil or line:find("^# *newdoc%f[^a-z_]") ~= nil
end

---Whether a second document starts within the part of the file that is looked at.
---@param source pacile.Source
local function has_documents(source, first_token_line)
  local offset = 0
  for _ = source.line, first_token_line do
    offset = offset + #source:peek_line(offset)
  end
  while #source:text() - source.position < LOOKED_AT_BYTES and source:more(#source:text() - source.position + 1) do
  end
  local rest = source:text():sub(source.position + offset - 1, source.position + LOOKED_AT_BYTES)
  return rest:find("\n-DOCSTART-", 1, true) or rest:find("\n# newdoc", 1, true) or rest:find("\n#newdoc", 1, true)
end

---The first line that is surely a token's, or else the first that may be, as cells.
---@param source pacile.Source
---@return string[]? cells
---@return integer line
function conll.first_token(source)
  local offset, doubtful, doubtful_line = 0, nil, source.line
  for number = source.line, math.huge do
    local line = (not doubtful or number < source.line + SAMPLED_LINES) and source:peek_line(offset)
    if not line then
      break
    end
    local cells = conll.split(line)
    if cells[1] and cells[1] ~= "-DOCSTART-" and not line:find("^#") then
      return cells, number
    elseif not doubtful and line:find("^#") and not conll.is_metadata(line) then
      doubtful, doubtful_line = cells, number
    end
    offset = offset + #line
  end
  return doubtful, doubtful_line
end

---@return pacile.TokenLayout
---@return integer line
local function find_layout(source, settings, universal)
  local cells, line = conll.first_token(source)
  if not cells then
    source:refuse(nil, "there are no tokens")
  elseif #cells > limits.columns then
    source:refuse({ line = line }, "there are more than %d columns", limits.columns)
  elseif universal then
    return { names = UNIVERSAL, named = true, inputs = { "FORM" }, target = "UPOS" }, line
  elseif settings.header and not layout.are_names(cells) then
    source:refuse({ line = line }, "two columns have the same name")
  end
  ---@cast cells string[]
  return { names = settings.header and cells or columns.numbered(#cells), named = settings.header }, line
end

---@class pacile.ConllReader
---@field source pacile.Source
---@field columns pacile.TokenColumns
---@field universal boolean
---@field plain_line? string a pattern
---@field header_line? integer
---@field first_tag? { counts: table<string, integer>, tag: string?, line: integer? } until another token has it too
---@field documents? integer so far, if they are the groups
---@field document? string the name of the last
---@field takes_tags boolean
---@field keeps_lines boolean
local Reader = {}
Reader.__index = Reader

---Most lines have one separator between their cells and no other blank, which one match can take apart.
---@param self pacile.ConllReader
local function cells_of(self, text)
  local cells = self.plain_line and { text:match(self.plain_line) }
  if cells and cells[1] then
    return cells
  end
  cells = conll.split(text)
  if not self.plain_line and #cells == #self.columns.all and #cells <= MOST_CAPTURES then
    self.plain_line = "^" .. ("([^ \t\n]+)"):rep(#cells, text:find("\t") and "\t" or " ") .. "\n"
  end
  return cells
end

---Whether a line of CoNLL-U is a word, as opposed to a range of words or an empty node.
---@param self pacile.ConllReader
local function is_word(self, id, length, line)
  if not id:find("^[0-9]+$") and id:find("^[0-9]+[-.][0-9]+$") then
    return false
  elseif tonumber(id, 10) ~= length + 1 then
    self.source:refuse({ line = line }, "the ID is %s, but word %d comes next%s", check.show(id), length + 1,
      id == "1" and "; an empty line must end each sentence" or "")
  end
  return true
end

---Whether a line is a token's, as opposed to a comment or another line that is passed over.
---@param self pacile.ConllReader
---@return boolean
local function is_of_token(self, text, cells, length, line)
  local width = #self.columns.all
  if line == self.header_line then
    return false
  elseif text:byte(1) == 35 and (self.universal or length == 0 and (#cells ~= width or conll.is_metadata(text))) then
    return false
  elseif #cells ~= width then
    self.source:refuse({ line = line }, "there %s here, but %s %d%s", #cells == 1 and "is 1 column"
      or ("are %d columns"):format(#cells), self.universal and "CoNLL-U has" or "the first token has", width,
      #cells > width and not text:find("\t") and "; if tokens hold spaces, put tabs between the columns" or "")
  end
  return not self.universal or is_word(self, cells[1], length, line)
end

---@param self pacile.ConllReader
local function watch_first_tag(self, tag, line)
  local first = self.first_tag or {}
  first.tag, first.line, first.counts[tag] = first.tag or tag, first.line or line, (first.counts[tag] or 0) + 1
  self.first_tag = first.counts[first.tag] == 1 and first or nil
end

---A header or a title can have the columns of a token. It shows by a tag of its own, where few tokens have one.
---@param self pacile.ConllReader
local function doubt_first_line(self)
  local first, tokens, lone = self.first_tag or {}, 0, 0
  for _, count in next, first.counts do
    tokens, lone = tokens + count, lone + (count == 1 and 1 or 0)
  end
  if lone > 0 and lone <= MOST_LONE_SHARE * tokens then
    self.source:warn({ line = first.line }, "no other token has the tag %s; if this line is a header or a title, "
      .. "set header to true or skip", check.show(first.tag))
  end
end

---@param self pacile.ConllReader
---@param read pacile.ReadSequence
local function add_token(self, read, cells, place, line)
  local inputs, target, group = self.columns.inputs, self.columns.target, self.columns.group
  read.tokens[place] = cells[inputs[1].index]
  for index = 2, #inputs do
    read.tokens.columns[index - 1][place] = cells[inputs[index].index]
  end
  if read.tags and target then
    local tag = spelling.clean(cells[target.index])
    read.tags[place] = tag
    if self.first_tag then
      watch_first_tag(self, tag, line)
    end
    if tag == "" or tag == "_" and self.universal and target.name == "UPOS" then
      read.untagged, read.untagged_line = read.untagged + 1, read.untagged_line or line
    end
  end
  if group and place > 1 and cells[group.index] ~= read.group then
    self.source:refuse({ line = line, column = group }, "the group changes within a sequence")
  end
  read.group = group and cells[group.index] or read.group
end

---@return pacile.ReadSequence? nil at the end; one that keeps its lines may have no tokens
function Reader:next()
  local source, tokens, length = self.source, { columns = self.columns.inputs[2] and {} }, 0
  for index = 2, #self.columns.inputs do
    tokens.columns[index - 1] = {}
  end
  local lines = self.keeps_lines and {} or nil
  local read = { tokens = tokens, tags = self.takes_tags and {} or nil, untagged = 0, lines = lines }
  while true do
    local text, line = source:next_line()
    local cells = text and cells_of(self, text) or {}
    local ends = not cells[1] or cells[1] == "-DOCSTART-"
    if self.documents and text and (ends or text:byte(1) == 35) and starts_document(text) then
      self.documents, self.document = self.documents + 1, text:match("^#[^=]*= *(.*[^ \n])")
    end
    local is_token = not ends and is_of_token(self, text, cells, length, line)
    if is_token then
      length = length + 1
      add_token(self, read, cells, length, line)
      read.group = read.group or self.document or self.documents
    end
    if lines and text then
      lines[#lines + 1] = { text = text, token = is_token and length or nil, is_header = line == self.header_line }
    end
    if not text and self.first_tag then
      doubt_first_line(self)
    end
    if ends and (length > 0 or not text) then
      return (length > 0 or lines and lines[1]) and read or nil
    end
  end
end

---A token's line with more cells. In CoNLL-U, the first takes the place of the tag and the others join MISC.
---@param text string
---@param added string[]
---@param names string[] of those cells
---@return string
function Reader:rewrite(text, added, names)
  if not self.universal then
    local separator = (text:find("\t") or #self.columns.all == 1 or added[1]:find(" ")) and "\t" or " "
    local cells = conll.split(text)
    return table.concat(table.move(added, 1, #added, #cells + 1, cells), separator)
  end
  local cells = conll.split(text)
  cells[self.columns.target and self.columns.target.index or 4] = added[1]
  for index = 2, #added do
    cells[10] = (cells[10] == "_" and "" or cells[10] .. "|") .. names[index] .. "=" .. added[index]
  end
  return table.concat(cells, "\t")
end

---@param source pacile.Source
---@param settings table<string, any>
---@param universal boolean
---@return pacile.SequenceReader
function conll.open(source, settings, universal)
  local found, line = find_layout(source, settings, universal)
  local assigned = columns.assign(source, settings, found, line)
  local are_documents = not (settings.time or assigned.group or settings.answers == false) and settings.groups ~= false
    and (settings.like and settings.like.group_noun or not source.live and has_documents(source, line))
  return setmetatable({
    documents = are_documents and 0 or nil,
    source = source,
    columns = assigned,
    universal = universal,
    header_line = settings.header and not universal and line or nil,
    first_tag = not universal and settings.header == nil and { counts = {} } or nil,
    takes_tags = assigned.target ~= nil and settings.answers ~= false,
    keeps_lines = settings.every_line,
    target = assigned.target,
    group = assigned.group,
    described = { texts = columns.names(assigned.inputs), numbers = {}, file = columns.names(assigned.all) },
  }, Reader) --[[@as pacile.SequenceReader]]
end

return conll
