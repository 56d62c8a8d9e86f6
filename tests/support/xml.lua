-- A strict reader of the XML that reports and plots are written in. It raises unless the text is well-formed.
local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', apos = "'" }

local function unescaped(text)
  assert(not text:find("<") and not text:find("]]>", 1, true), text)
  return (text:gsub("&([^;]*)(;?)", function(name, closed)
    return assert(closed == ";" and ENTITIES[name], "a bad entity: " .. name)
  end))
end

-- Returns all the elements in order, each with its tag, attributes and all the text in it.
return function(source)
  assert(utf8.len(source) and not source:find("[\0-\8\11\12\14-\31]") and not source:find("\239\191[\190\191]"),
    "a character that XML forbids")
  local elements, open = {}, {}
  local rest = source:gsub("^<[!?].->", ""):gsub("<!%-%-.-%-%->", ""):gsub("([^<]*)<(/?)([%w:]+)(.-)(/?)>",
    function(text, closes, tag, inside, is_empty)
      for _, element in ipairs(open) do
        element.text = element.text .. unescaped(text)
      end
      if closes == "/" then
        assert(table.remove(open).tag == tag, "a stray end of " .. tag)
        return ""
      end
      local element = { tag = tag, text = "", attributes = {} }
      assert(not inside:gsub("%s([%w:-]+)%s*=%s*([\"'])(.-)%2", function(name, _, value)
        element.attributes[name] = unescaped(value)
        return ""
      end):find("%S"), inside)
      elements[#elements + 1], open[#open + 1] = element, is_empty == "" and element or nil
      return ""
    end)
  assert(#open == 0 and not rest:find("%S"), "the text ends badly")
  return elements
end
