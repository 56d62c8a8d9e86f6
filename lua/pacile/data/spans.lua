-- The spans that a sequence's tags spell, in BIO, BIOES and their other spellings.
local spans = {}

---@alias pacile.SpanRole "outside"|"first"|"inside"|"last"|"single"

---@type table<string, pacile.SpanRole>
local ROLES = { B = "first", I = "inside", M = "inside", E = "last", L = "last", S = "single", U = "single" }

---A tag's place in a span and that span's type, or nil if it is of no scheme.
---@param tag string
---@return pacile.SpanRole? role
---@return string type
function spans.parse(tag)
  if tag == "O" then
    return "outside", ""
  end
  local role = (#tag == 1 or tag:find("^.[-_].")) and ROLES[tag:sub(1, 1)] or nil
  local suffixed = not role and tag:find(".%-.$") and ROLES[tag:sub(-1)] or nil -- as in PER-B
  return role or suffixed, role and tag:sub(3) or suffixed and tag:sub(1, -3) or tag
end

---@param tags string[]
---@return string? the first that is of no scheme
function spans.stray(tags)
  for _, tag in ipairs(tags) do
    if not spans.parse(tag) then
      return tag
    end
  end
  return nil
end

---Whether tags are all of a scheme, and some name a type.
---@param tags string[]
---@return boolean
function spans.are_spelt(tags)
  return not spans.stray(tags) and ("\n" .. table.concat(tags, "\n")):find("\n[BI]%-[^\n]") ~= nil
end

---Whether a span must end in a tag of its own, as in BIOES.
---@param tags string[]
---@return boolean
function spans.are_closed(tags)
  for _, tag in ipairs(tags) do
    if spans.parse(tag) == "last" then
      return true
    end
  end
  return false
end

---@class pacile.Span
---@field type string
---@field first integer
---@field last integer

---The spans as conlleval finds them: a tag that can't continue a span starts one. A tag of no scheme is a span alone.
---@param tags string[]
---@return pacile.Span[]
function spans.of(tags)
  local found, open = {}, nil
  for place = 1, #tags do
    local role, name = spans.parse(tags[place])
    if open and open.type == name and (role == "inside" or role == "last") then
      open.last = place
    elseif role ~= "outside" then
      open = { type = name, first = place, last = place }
      found[#found + 1] = open
    end
    open = (role == "first" or role == "inside") and open or nil
  end
  return found
end

---Whether a span starts, and in a closed scheme ends, with the tag that is meant for that.
---@param span pacile.Span
---@param tags string[]
---@param closed boolean
---@return boolean
function spans.is_strict(span, tags, closed)
  local first = spans.parse(tags[span.first])
  return first == "single" or first == "first" and (not closed or spans.parse(tags[span.last]) == "last")
end

---Those of the first list that are in the second. Both are in order.
---@param ours pacile.Span[]
---@param theirs pacile.Span[]
---@return pacile.Span[]
function spans.shared(ours, theirs)
  local shared, at = {}, 1
  for _, span in ipairs(ours) do
    while theirs[at] and theirs[at].first < span.first do
      at = at + 1
    end
    local other = theirs[at]
    if other and other.first == span.first and other.last == span.last and other.type == span.type then
      shared[#shared + 1] = span
    end
  end
  return shared
end

return spans
