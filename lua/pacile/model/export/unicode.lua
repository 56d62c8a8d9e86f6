-- The part of Unicode's tables that an exported model needs, read off utf8proc.
local core = require "pacile.core"
local numbers = require "pacile.read.numbers"
local runtime_module = require "pacile.support.runtime_module"

local unicode = {}

local CODE_POINTS = 0x110000
-- Past these, and among the ideographs and Hangul's syllables, no character has an entry.
local RANGES = { { 0, 0x33FF }, { 0xA000, 0xABFF }, { 0xF900, 0x1FFFF }, { 0x2F800, 0x2FFFF } }

---@param visit fun(code: integer)
local function each_code(visit)
  for _, range in ipairs(RANGES) do
    for code = range[1], range[2] do
      visit(code)
    end
  end
end

---@type pacile.UnicodeTables?
local whole

---@return pacile.UnicodeTables
local function whole_tables()
  local tables = { decompositions = {}, composites = {}, classes = {}, folds = {} }
  each_code(function(code)
    local _, class, folded = core.text.character(code)
    tables.classes[code], tables.folds[code] = class > 0 and class or nil, folded ~= code and folded or nil
    local parts = core.text.decompose(code) ~= code and { core.text.decompose(code) } or nil
    tables.decompositions[code] = parts
    if parts and core.text.compose(utf8.char(code)) == utf8.char(code) then
      local first = utf8.codepoint(core.text.compose(utf8.char(table.unpack(parts, 1, #parts - 1))))
      tables.composites[first * CODE_POINTS + parts[#parts]] = code
    end
  end)
  return tables
end

---@param keeps_mapping fun(code: integer, parts: integer[]): any
---@param keeps_class fun(code: integer): any
---@param keeps_fold fun(code: integer, folded: integer): any
---@return pacile.RuntimeModule
local function module_of(keeps_mapping, keeps_class, keeps_fold)
  local function filtered(map, keeps)
    local kept = {}
    for key, value in next, map do
      kept[key] = keeps(key, value) and value or nil
    end
    return kept
  end
  whole = whole or whole_tables()
  local decompositions = filtered(whole.decompositions, keeps_mapping)
  return runtime_module.new("pacile.runtime.data.unicode", {
    decompositions = decompositions,
    composites = filtered(whole.composites, function(_, code) return decompositions[code] end),
    classes = filtered(whole.classes, keeps_class),
    folds = filtered(whole.folds, keeps_fold),
  })
end

---A test for the characters that some texts are made of, in any case and with accents apart.
---@param texts string[]
---@return fun(code: integer): boolean?
local function alphabet_of(texts)
  local letters, seen = {}, {}
  local function add(code)
    if not seen[code] then
      local folded = select(3, core.text.character(code))
      seen[code], letters[folded] = true, true
      for _, part in ipairs { folded, core.text.decompose(code) } do
        add(part)
      end
    end
  end
  for _, text in ipairs(texts) do
    for _, code in utf8.codes(core.text.fold(text)) do
      add(code)
    end
  end
  return function(code)
    return letters[select(3, core.text.character(code))]
  end
end

local function always()
  return true
end

local function all(parts, test)
  for _, part in ipairs(parts) do
    if not test(part) then
      return false
    end
  end
  return true
end

---To compare a text with some names. One with a character that none of them has matches none, however it is spelt.
---@param names string[]
---@return pacile.RuntimeModule
function unicode.for_names(names)
  local is_known = alphabet_of { " ", table.concat(names, " ") }
  return module_of(function(_, parts) return all(parts, is_known) end, is_known, is_known)
end

local function is_letter(code)
  return core.text.character(code):find("^L[ulto]")
end

---To find terms in a text. An accent can hide a known letter, and a letter a known accent, so a base letter has all its
---compositions or none. Marks and symbols have theirs, which decide where words end.
---@param lists string[] of the terms
---@return pacile.RuntimeModule
function unicode.for_terms(lists)
  local is_known, bases = alphabet_of(lists), {}
  local function is_foreign(code)
    return not is_known(code)
  end
  whole = whole or whole_tables()
  for code, parts in next, whole.decompositions do
    bases[parts[1]] = bases[parts[1]] or not (is_letter(parts[1]) and is_foreign(code) and all(parts, is_foreign))
  end
  return module_of(function(_, parts) return bases[parts[1]] end, always, function(code)
    return is_known(code) or not is_letter(code)
  end)
end

---To compose any text, as a chain must: the shape of a token counts even if its letters are new.
---@return pacile.RuntimeModule
function unicode.for_tokens()
  return module_of(always, always, function() end)
end

---@return table<integer, integer> small_letters as a chain has them
function unicode.small_letters()
  local letters = {}
  each_code(function(code)
    local small = select(4, core.text.character(code))
    letters[code] = small ~= code and small or nil
  end)
  return letters
end

local stand_ins

---@return table<string, string> stand_ins for the characters that amounts may have
function unicode.stand_ins()
  if not stand_ins then
    local found = {}
    each_code(function(code)
      found[utf8.char(code)] = code > 0x7F and numbers.stand_in(code) or nil
    end)
    stand_ins = found
  end
  return stand_ins
end

return unicode
