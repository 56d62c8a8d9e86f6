-- Numbers as a report writes them.
local core = require "pacile.core"
local wording = require "pacile.model.certificate.wording"

local numbers = {}

---@alias pacile.NumberFormat fun(value: number): string

---Four digits, or all of a larger whole part, with its thousands apart.
---@type pacile.NumberFormat
function numbers.plain(value)
  if math.abs(value) < 1e3 or math.abs(value) >= 1e15 then
    return core.format_number(value + 0.0, "g", 4)
  end
  local digits = core.format_number(math.abs(value) + 0.0, "f", 0):reverse():gsub("...", "%0,"):gsub(",$", "")
  return (value < 0 and "-" or "") .. digits:reverse()
end

---@type pacile.NumberFormat
function numbers.percent(value)
  return numbers.plain(100 * value) .. "%"
end

-- The losses that are a share of something, by their titles.
local SHARES = {
  ["error rate"] = "the share of rows that get the wrong class",
  ["Hamming loss"] = "the share of a row's labels that are wrong, whether missed or given wrongly",
  ["subset 0-1 loss"] = "the share of rows with any label wrong",
  ["token loss"] = "the share of wrong tags in a sequence",
  ["sequence loss"] = "the share of sequences with any tag wrong",
}

---@param title string a loss's
---@return pacile.NumberFormat
---@return string? share what it is a share of
function numbers.for_loss(title)
  local is_share = SHARES[title] or title:find("attachment loss$") or title == "choice loss" or title == "matching loss"
  return is_share and numbers.percent or numbers.plain, SHARES[title]
end

---Rounded upward, so that the claim that is written is never stronger than the proven one.
---@param format pacile.NumberFormat
---@param bound number
---@return string
function numbers.at_most(format, bound)
  return format(core.read.number(wording.at_most(bound), ".") --[[@as number]])
end

return numbers
