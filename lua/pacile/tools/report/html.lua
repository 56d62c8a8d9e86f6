-- Builds HTML that is also well-formed XML. A string is always text: only an element becomes markup.
local check = require "pacile.support.check"
local map = require("pacile.math.batch").map
local printable = require "pacile.tools.printable"

local html = {}

---Text, an element, a list of these, or false for nothing.
---@alias pacile.Html string|false|table

local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local EMPTY = { meta = true, rect = true, line = true, circle = true, polyline = true }
local INLINE = { b = true, span = true, code = true, td = true, th = true }

---@param text string
---@return string
local function escape(text)
  return (printable(text):gsub('[&<>"]', ESCAPES))
end

---@param content pacile.Html
---@return string
function html.render(content)
  if type(content) ~= "table" then
    return content and escape(content) or ""
  end
  local parts = { content.markup }
  for _, child in ipairs(content) do
    parts[#parts + 1] = html.render(child)
  end
  return table.concat(parts)
end

---@param name string the tag, and perhaps a dot and its class
---@param content? pacile.Html
---@param attributes? table<string, string>
---@return pacile.Html
function html.element(name, content, attributes)
  local tag, class = name:match("^([^.]+)%.?(.*)")
  local all, start = check.merge(attributes or {}, { class = class ~= "" and class or nil }), "<" .. tag
  for _, key in ipairs(check.sorted_keys(all)) do
    start = ('%s %s="%s"'):format(start, key, escape(all[key]))
  end
  return { markup = (EMPTY[tag] and start .. "/>" or ("%s>%s</%s>"):format(start, html.render(content or ""), tag))
    .. (INLINE[tag] and "" or "\n") }
end

local element = html.element

---@param text string
---@return string
function html.capital(text)
  return (text:gsub("^[a-z]", function(letter)
    return string.char(letter:byte() - 32)
  end))
end

---@param clause string as the library's notes are
---@return string
function html.sentence(clause)
  return html.capital(clause) .. "."
end

---@param clauses string[]
---@return pacile.Html
function html.list(clauses)
  return #clauses > 0 and element("ul", map(clauses, function(clause)
    return element("li", html.sentence(clause))
  end))
end

---@param entries table[] each a term and what is said of it; one with nothing to say is left out
---@return pacile.Html
function html.definitions(entries)
  return element("dl", map(entries, function(entry)
    return entry[2] and { element("dt", entry[1]), element("dd", entry[2]) } or false
  end))
end

---The first cell of a row names it. Any other is a text, or a list of its text and its attributes.
---@param headings string[]
---@param rows any[][]
---@param class? string
---@return pacile.Html
function html.table(headings, rows, class)
  local head = element("tr", map(headings, function(heading)
    return element("th", heading, { scope = "col" })
  end))
  local body = map(rows, function(row)
    return element("tr", map(row, function(cell, column)
      return column == 1 and element("th", cell, { scope = "row" })
        or element("td", table.unpack(type(cell) == "table" and cell or { cell }))
    end))
  end)
  return element("div.scrolls", element("table." .. (class or ""), { element("thead", head), element("tbody", body) }))
end

---@param title string
---@param content pacile.Html
---@param status? "certified"|"measured" what its figures are
---@return pacile.Html
function html.section(title, content, status)
  local badge = status and { " ", element("span.badge " .. status, status == "certified" and "Certified"
    or "Measured, not certified") }
  return element("section", { element("h2", { title, badge or false }), content })
end

return html
