-- Reads the LuaLS annotations of the library's source, for make/reference.lua.
-- A function is { description, params, returns }, and a class is { description, parents, members }.
-- A parameter, result, member or alias is { name, optional, type, description }.
-- A member that is a function has `params` and `returns` too.
local annotations = { classes = {}, aliases = {} }

local OPENING = { ["("] = 1, ["{"] = 1, ["<"] = 1, [")"] = -1, ["}"] = -1, [">"] = -1 }

-- Splits a text at the first match of `pattern` that is outside all brackets.
local function split(text, pattern)
  local depth = 0
  for place = 1, #text do
    local after = depth == 0 and text:match("^" .. pattern .. "()", place)
    if after then
      return text:sub(1, place - 1), text:sub(after)
    end
    depth = depth + (OPENING[text:sub(place, place)] or 0)
  end
  return text, ""
end

-- A type ends at a space, unless it is one within a function's results.
local function typed(name, text)
  local kind, description = split(text, "%f[ :,] ")
  return { name = name:match("[^?]*"), optional = name:find("%?$") ~= nil, type = kind, description = description }
end

local function list_of(text, read)
  local items = {}
  while text ~= "" do
    local item
    item, text = split(text, ", ")
    items[#items + 1] = read(item)
  end
  return items
end

-- A field whose type is `fun(a: x): y` is a method, or a function of its module.
local function add_signature(field)
  local params, returns = field.type:match("^fun(%b()):? ?(.*)")
  if params then
    field.params = list_of(params:sub(2, -2):gsub("^self: [%w.]+,? ?", ""), function(item)
      return typed(item:match("^([^:]+):? ?(.*)"))
    end)
    field.returns = list_of(returns, function(item)
      return typed("", item)
    end)
  end
  return field
end

local function joined(first, second)
  return first .. (first ~= "" and second ~= "" and " " or "") .. second
end

local function add_member(class, member)
  class.members[#class.members + 1] = member
  class.members[member.name] = member
end

local functions = {}

local function read_file(path)
  local block, class, variables, number = { description = "", params = {}, returns = {} }, nil, {}, 0
  for line in io.lines(path) do
    number = number + 1
    local tag, rest = line:match("^%s*%-%-%-@(%l+) ?(.*)")
    if tag == "class" then
      local name, parents = rest:match("^([%w._]+):? ?(.*)")
      class = annotations.classes[name] or { name = name, description = "", parents = {}, members = {} }
      class.description, block.description = joined(class.description, block.description), ""
      for parent in parents:gmatch("[%w._]+") do
        class.parents[#class.parents + 1] = parent
      end
      annotations.classes[name] = class
    elseif tag == "field" then
      local field = add_signature(typed(rest:match("^(%S+) (.*)")))
      field.description, block.description = joined(block.description, field.description), ""
      if field.name ~= "private" and field.name ~= "package" then
        add_member(class, field)
      end
    elseif tag == "alias" then
      local alias = typed(rest:match("^(%S+) (.*)"))
      alias.description, block.description = joined(block.description, alias.description), ""
      annotations.aliases[alias.name] = alias
    elseif tag == "param" then
      block.params[#block.params + 1] = typed(rest:match("^(%S+) (.*)"))
    elseif tag == "return" then
      block.returns[#block.returns + 1] = typed("", rest)
    elseif not tag and line:find("^%s*%-%-%-") then
      block.description = joined(block.description, line:match("%-%-%-(.*)"))
    elseif not tag then
      -- The variable under a class holds its methods.
      local variable = class and line:match("^local ([%w_]+)")
      if variable then
        variables[variable] = class
      end
      local owner, method = line:match("^function ([%w_]+):([%w_]+)")
      if variables[owner] then
        block.name = method
        add_member(variables[owner], block)
      end
      functions[path .. ":" .. number] = block
      block, class = { description = "", params = {}, returns = {} }, nil
    end
  end
end

-- The annotations above a function that is written in Lua.
function annotations.of_function(value)
  local info = debug.getinfo(value, "S")
  return functions[("%s:%d"):format(info.source:match(".*(lua/pacile/.*)") or "", info.linedefined)]
end

for path in assert(io.popen("find lua/pacile -name '*.lua' | LC_ALL=C sort")):lines() do
  read_file(path)
end

return annotations
