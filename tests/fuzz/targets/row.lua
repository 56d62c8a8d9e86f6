-- Any text in a host's row: an export composes it as the library does, and it is read or refused.
local core = require "pacile.core"
local named_rows = require "pacile.model.named_rows"
local numbers = require "pacile.read.numbers"
local new_unicode = require "pacile.runtime.data.unicode"
local pacile = require "pacile"
local schema = require "pacile.data.schema"

local portable = new_unicode(require("pacile.model.export.unicode").for_tokens().data)
local columns = schema.of(assert(pacile.data.parse("v,a.c,d\n1,é,2024-01-31\n2,B c,2024-02-01\n", { dates = "d" })))

local function run(text)
  local composed = core.text.compose(text)
  -- utf8proc 2.8 drops U+11A7 after a syllable.
  assert(composed == portable.compose(text) or text:find("\u{11A7}", 1, true), "an export composes it differently")
  assert(not utf8.len(text) or utf8.len(composed), "composing spoilt UTF-8")
  assert(utf8.len(core.text.fold(text)), "a folded text is not UTF-8")
  for _, row in ipairs { { v = text }, { a = { c = text } }, { d = text }, { [text] = 1 } } do
    local is_read, result = pcall(named_rows.read, columns, row)
    assert(is_read or result:find("the feature ") or result:find("none of the model's columns"), result)
    assert(is_read or not (row.v and text:find("^[!-~]+$") and numbers.is_number(text)) or result:find("thousands"),
      "the reader takes a number that a row may not have")
  end
end

return { run = run }
