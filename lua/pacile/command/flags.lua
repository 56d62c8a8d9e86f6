-- The command's flags. Each is an option of the library under the same name, so only its text is handled here.
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local read_options = require "pacile.read.options"

local flags = {}

---@class pacile.Flag
---@field help string
---@field shape? string a key of SHAPES, or "switch"; text by default
---@field repeats? boolean it may be given several times, and comes as a list

local function split(text, separator, convert)
  local items = {}
  for item in (text .. separator):gmatch("(.-)" .. separator) do
    items[#items + 1] = convert(item:match("^%s*(.-)%s*$"))
  end
  return items
end

local function as_text(text)
  return text
end

-- Text that does not convert stays text, and the option's own check then says what it should be.
local function as_number(text)
  return tonumber(text) or text
end

local function as_numbers(text)
  return split(text, ",", as_number)
end

local SHAPES = {
  number = as_number,
  boolean = function(text)
    return text == "true" or text ~= "false" and text
  end,
  list = function(text)
    return split(text, ",", as_text)
  end,
  ["count or list"] = function(text)
    return tonumber(text) or split(text, ",", as_text)
  end,
  ["number list"] = as_numbers,
  -- 2, or 1,2,3, or 0,1;1,0
  numbers = function(text)
    return text:find(";") and split(text, ";", as_numbers) or text:find(",") and as_numbers(text) or as_number(text)
  end,
}

---@type table<string, pacile.Flag>
flags.read = {}
for name, help in next, read_options.help do
  flags.read[name] = { help = help, shape = read_options.shapes[name] }
end

---The reader's options that only `certify` declares.
---@type table<string, pacile.Flag>
flags.outputs = {}
for name, help in next, read_options.certify_help do
  flags.outputs[name] = { help = help, shape = read_options.shapes[name] }
end

---@type table<string, pacile.Flag>
flags.loss = check.merge({
  classes = { help = "multiclass: the number of classes (default: those of the data)", shape = "number" },
  items = { help = "ndcg, permutation: the number of items (default: the label columns)", shape = "number" },
}, catalog.flags)

---Declares flags. Each can be spelt with hyphens or with underscores.
---@param command table an argparse command
---@param title string
---@param declared table<string, pacile.Flag>
function flags.declare(command, title, declared)
  local group = {}
  for index, name in ipairs(check.sorted_keys(declared)) do
    local flag, hyphened = declared[name], "--" .. name:gsub("_", "-")
    local element = flag.shape == "switch" and command:flag(hyphened) or command:option(hyphened)
    group[index] = element:target(name):description(flag.help):count(flag.repeats and "*" or "0-1")
    if name:find("_") then
      element:hidden_name("--" .. name)
    end
  end
  command:group(title, table.unpack(group))
end

---The options that were given, converted from text.
---@param arguments table from argparse
---@param declared table<string, pacile.Flag>
---@return table<string, any>
function flags.options(arguments, declared)
  local options = {}
  for name, flag in next, declared do
    if arguments[name] ~= nil then
      options[name] = (SHAPES[flag.shape] or as_text)(arguments[name])
    end
  end
  return options
end

---The reader's options that were given.
---@param arguments table
---@return table<string, any>
function flags.for_reader(arguments)
  return flags.options(arguments, check.merge(flags.read, flags.outputs))
end

return flags
