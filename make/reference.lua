-- Prints docs/reference/lua.md from the annotations. Fails, naming them, if public names have no description.
local annotations = require "make.annotations"
local pacile = require "pacile"
local sorted_keys = require("pacile.support.check").sorted_keys

-- A lower-case name is a member of `pacile`, and a capitalised one is a class. Any other class that a section mentions
-- is described at its end.
local SECTIONS = {
  { "Certifying", "certify", "certify_losses", "compare", "report", "monitor", "CertifyOptions", "Certificate",
    note = "[Concepts](../concepts.md) explains what a certificate claims." },
  { "Data", "data", "ReadOptions", "Data",
    note = "[Formats](formats.md) says how files are read, and what the defaults are." },
  { "Models", "load", "decode", "Model", note = "[Models](models.md) lists the forms that a row may take." },
  { "Learners", "learner", "Learner", "accumulator", note = "[Theory](../theory/learners.md) says how they work." },
  { "Feature steps and kernels", "features", "FeatureStep", "kernel", "Kernel",
    note = "Before a model's steps, a missing cell is filled with its column's training mean." },
  { "Losses", "loss", "Loss", note = "A label set is a row of 0s and 1s, and a ranking gives each item's position. "
    .. "Classes, levels and positions count from 1. A loss takes at most 2²² labels, classes or items, and finite "
    .. "scores of at most 1e200 in size." },
  { "Evaluation", "split", "cross_validate", "grid_search", "metrics",
    note = "A metric takes the predictions z first, and then the answers y. A ratio of 0 to 0 counts as 1." },
  { "Experiments and plots", "experiment", "plot" },
  { "Matrices and random numbers", "matrix", "Matrix", "rng", "Rng", note = "`+` and `-` take two matrices of one "
    .. "shape, or a matrix and a number. `*` is the matrix product or scales by a number, `/` divides by one, and `==` "
    .. "compares cells. Sums and products are dense. A sparse matrix, or a model's, can't be changed in place." },
  { "Bounds", "bound", "gaussian", "prior", "Gaussian",
    note = "[Inequalities](../theory/inequalities.md) gives each bound's formula and evidence." },
  { "Estimators and optimisers", "estimator", "optimize", "schedule", "RunState",
    note = "The equations are those of [the paper](../theory/paper.md)." },
  { "The library", "info", "set_threads", "Progress" },
}

local classes, aliases = annotations.classes, annotations.aliases
local lines, problems = {}, {}
local homes = {} -- the anchor at which each class or alias is described
local waiting = {} -- those that the present section has mentioned first
local described = {} -- the set of settings of each function, and of members of each class

local function add(format, ...)
  lines[#lines + 1] = format:format(...)
end

local function sentence(text)
  return (text:gsub("^%l", string.upper):gsub("[^.]$", "%0."):gsub("%f[%S][%w(]*%*%S*", function(word)
    return word:gsub("%*", "\\*")
  end))
end

local function description_of(title, entry)
  if not entry or entry.description == "" then
    problems[#problems + 1] = title .. " has no description"
    return ""
  end
  return sentence(entry.description)
end

local function is_settings(name)
  return classes[name] and (name:find("Settings$") or name:find("Options$"))
end

local function anchor_of(name)
  return name:match("%w+$"):lower()
end

-- A lone class becomes a link. Anything else but a plain word is shown as code.
local function show_type(text)
  for name in text:gmatch("pacile%.%w+") do
    if not homes[name] and (aliases[name] or classes[name]) then
      homes[name] = aliases[name] and "type-names" or anchor_of(name)
      waiting[#waiting + 1] = classes[name]
    end
  end
  local name, suffix = text:match("^(pacile%.%w+)([%[%]?]*)$")
  if name and homes[name] then
    return ("[%s](#%s)%s"):format(name:match("%w+$"), homes[name], (suffix:gsub("%[", "\\[")))
  elseif text:find("^%l+$") then
    return text
  end
  return "`" .. text:gsub("pacile%.", ""):gsub(": ", ":"):gsub("{ ", "{"):gsub(" }", "}") .. "`"
end

-- With its parents' members first.
local function members_of(class, list)
  for _, parent in ipairs(class.parents) do
    members_of(classes[parent], list)
  end
  return table.move(class.members, 1, #class.members, #list + 1, list)
end

local is_parent = {}
for _, class in pairs(classes) do
  for _, parent in ipairs(class.parents) do
    is_parent[parent] = true
  end
end

local function add_fields(indent, class)
  for _, parent in ipairs(class.parents) do
    add("%s- Everything in %s.", indent, show_type(parent))
  end
  for _, field in ipairs(class.members) do
    if (is_settings(class.name) or not field.params) and not field.name:find("^%[") then
      add("%s- `%s%s` (%s): %s", indent, field.name, field.optional and "?" or "", show_type(field.type),
        description_of(class.name .. "." .. field.name, field))
    end
  end
end

-- Settings stand under the first function that takes them, unless others extend them.
local takers = {}
local function add_settings(title, class)
  if is_parent[class.name] then
    add("  - Everything in %s.", show_type(class.name))
  elseif takers[class] then
    add("  - The settings of `%s`.", takers[class])
  else
    takers[class] = title
    add_fields("  ", class)
  end
end

local function add_function(title, entry)
  local description = description_of(title, entry)
  local params, results, settings = {}, {}, nil
  described[title] = {}
  for index, param in ipairs(entry and entry.params or {}) do
    local shown = param.name == "given" and (param.type:match("^pacile%.(%w+)") or ""):lower() or param.name
    if is_settings(param.type) then
      shown, settings = "settings", classes[param.type]
    elseif (aliases[param.type] or param).type:find("^{.*}$") and index == #entry.params then
      shown = (aliases[param.type] or param).type:gsub("%b()", ""):gsub(":[^,}]*", ""):gsub("{ ", "{")
    end
    params[index] = shown .. (param.optional and "?" or "")
  end
  for _, field in ipairs(settings and members_of(settings, {}) or {}) do
    described[title][field.name] = true
  end
  for word in (table.concat(params, " ") .. description):gmatch("[%w_]+") do
    described[title][word] = true
  end
  for _, result in ipairs(entry and entry.returns or {}) do
    local is_failure = #results > 0 and (result.type == "string?" or result.type == "nil" or result.type == "any")
    results[#results + 1] = not is_failure and show_type(result.type) or nil
  end
  add("- **`%s(%s)`**%s %s", title, table.concat(params, ", "),
    results[1] and " → " .. table.concat(results, ", ") .. "." or "", description)
  if settings then
    add_settings(title, settings)
  end
end

local function add_class(class)
  local name = class.name:match("%w+$")
  local variable = name:gsub("(%l)(%u)", "%1_%2"):lower()
  described[variable] = {}
  add("\n### %s\n%s", name, class.description ~= "" and "\n" .. sentence(class.description) .. "\n" or "")
  add_fields("", class)
  for _, member in ipairs(members_of(class, {})) do
    described[variable][member.name] = true
    if member.params and not is_settings(class.name) then
      add_function(variable .. ":" .. member.name, member)
    end
  end
end

-- A name is declared by a field of its table's class, by one of the C module's, or else above its function.
local function add_name(path, name, value)
  local title = path .. "." .. name
  if type(value) == "table" then
    for _, key in ipairs(sorted_keys(value)) do
      add_name(title, key, value[key])
    end
    return
  end
  local class = classes[path] or classes[path:gsub("^pacile", "pacile.core")]
  local field = class and class.members[name]
  if type(value) ~= "function" then
    return add("- **`%s`** %s", title, description_of(title, field))
  end
  local own = annotations.of_function(value)
  add_function(title, own and own.description ~= "" and own or field)
end

-- The later layers give a model further methods, which are plain functions there.
for _, name in ipairs(sorted_keys(require("pacile.model").methods)) do
  local members = classes["pacile.Model"].members
  if not members[name] then
    members[#members + 1] = annotations.of_function(require("pacile.model").methods[name])
    members[#members].name = name
    table.remove(members[#members].params, 1)
  end
end

add [[
<!-- `make reference` writes this page from the annotations in lua/pacile. Edit those instead. -->
# The Lua API

Everything here is reached from `require "pacile"`. Data goes in positional arguments, and settings in one
table, where an unknown key is an error. A `?` marks what may be left out, or may be nil.
Misuse raises an error at your line. A failure of the outside world, such as a damaged file, returns nil and a message.
]]
local placed = {}
for _, section in ipairs(SECTIONS) do
  add("- [%s](#%s)", section[1], (section[1]:lower():gsub(" ", "-")))
  for index = 2, #section do
    placed[section[index]] = true
    homes["pacile." .. section[index]] = section[index]:find("^%u") and anchor_of(section[index])
  end
end
for _, name in ipairs(sorted_keys(pacile)) do
  problems[#problems + 1] = not placed[name] and ("pacile.%s has no section in make/reference.lua"):format(name) or nil
end

for _, section in ipairs(SECTIONS) do
  add("\n## %s\n%s", section[1], section.note and "\n" .. section.note .. "\n" or "")
  local own_classes = {}
  for index = 2, #section do
    if section[index]:find("^%u") then
      own_classes[#own_classes + 1] = classes["pacile." .. section[index]]
    else
      add_name("pacile", section[index], pacile[section[index]])
    end
  end
  for _, class in ipairs(own_classes) do
    add_class(class)
  end
  while waiting[1] do
    add_class(table.remove(waiting, 1))
  end
end

add "\n## Type names\n"
for _, name in ipairs(sorted_keys(aliases)) do
  if homes[name] then
    add("- `%s` is %s.%s", name:match("%w+$"), show_type(aliases[name].type),
      aliases[name].description ~= "" and " " .. sentence(aliases[name].description) or "")
  end
end

-- That list is found by running the library, so it has the settings and members that no annotation mentions.
for line in io.lines("tests/fixtures/public_names.txt") do
  local title, names = line:match("^(.-): (.*)")
  title = title and not title:find("^command") and title:gsub("^members of ", ""):gsub(" ", "_")
  for name in (title and names or ""):gmatch("%S+") do
    if not (described[title] or {})[name] then
      problems[#problems + 1] = ("%s: %s is not annotated"):format(title, name)
    end
  end
end

print(table.concat(lines, "\n"))
if problems[1] then
  io.stderr:write(table.concat(problems, "\n"), "\n")
  os.exit(1)
end
