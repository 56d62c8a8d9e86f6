-- The options of the readers: `validators` checks them, and `help` has a line for each that a command can offer.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dates = require "pacile.data.dates"
local files = require "pacile.support.files"
local layout = require "pacile.data.layout"
local schema = require "pacile.data.schema"

local options = {}

local position = check.number_where("a position", function(value)
  return math.tointeger(value) ~= nil and value ~= 0 and math.abs(value) <= 0x7fffffff
end)
position.convert = math.tointeger

local column = check.either(check.validator("a column's name", check.string.accepts), position)

---@param item pacile.Validator
local function one_or_list(item)
  return check.either(check.validator(item.expects, item.accepts, function(value, what)
    return { check.value(what, value, item) }
  end), check.validator("a list of them", check.is_list, check.list_of(item).convert))
end

local names = one_or_list(check.validator("a column's name", check.string.accepts))
local count = check.validator("a count of columns (negative from the right)", position.accepts, math.tointeger)

local NAMED_SEPARATORS = { tab = "\t", ["\\t"] = "\t", space = " " }
local separator = check.validator('one punctuation mark, "tab" or "space"', function(value)
  return NAMED_SEPARATORS[value] ~= nil or layout.cell_options.tag_separator.accepts(value)
end, function(value)
  return NAMED_SEPARATORS[value] or value
end)

options.validators = {
  format = check.one_of("arff", "csv", "tsv", "jsonl", "json", "libsvm", "fasttext", "conll", "conllu"),
  xml = check.validator("a file name, the XML itself, or false", function(value)
    return value == false or files.path.accepts(value)
  end),
  labels = check.either(count, names),
  tags = column,
  target = column,
  quantity = one_or_list(column),
  text = one_or_list(column),
  dates = one_or_list(column),
  predicted = one_or_list(column),
  score = one_or_list(column),
  row_loss = column,
  by = column,
  sequence = column,
  query = check.either(column, check.boolean),
  pair = check.validator("two columns", function(value)
    return check.is_list(value) and #value == 2 and column.accepts(value[1]) and column.accepts(value[2])
  end, check.list_of(column).convert),
  groups = check.either(column, check.validator("false", function(value) return value == false end)),
  time = check.either(column, check.boolean),
  date_format = check.validator('a format as in strptime, such as "%d/%m/%Y %H:%M"', dates.pattern_of),
  order = check.list_of(check.either(check.string, check.validator("a number", check.number.accepts, check.show))),
  ignore = one_or_list(column),
  keep = one_or_list(column),
  categorical = one_or_list(column),
  missing = one_or_list(check.string),
  separator = separator,
  tag_separator = separator,
  decimal = check.one_of(".", ","),
  quote = check.boolean,
  encoding = check.validator('an encoding that `iconv -l` lists, such as "CP1251" or "GBK"', function(value)
    return layout.cell_options.encoding.accepts(value) and core.read.decoder(value) ~= nil
  end),
  header = check.boolean,
  skip = check.whole(0),
  like = schema.validator,
  progress = check.callback,
}

options.help = {
  format = "arff, csv, tsv, jsonl, json, libsvm, fasttext, conll or conllu (default: from the content and name)",
  xml = "the Mulan file that names the labels (default: the one beside an ARFF file)",
  labels = "the label columns: their names, or a count from the left (3) or the right (-3)",
  tags = "the column that lists each row's labels",
  target = "the column that holds each row's class",
  quantity = "the columns that hold each row's numeric answers",
  text = "columns of free text (default: those that look like it)",
  dates = "columns of dates, to use as their time, month, weekday and hour (default: those that look like it)",
  date_format = "how dates are spelt, as in strptime, such as %d/%m/%Y (default: from the content)",
  sequence = "the column whose value joins consecutive rows into a sequence of tokens",
  query = "the column whose value joins records into one row of items, or false (default: qid or a .query file)",
  pair = "for a matching, the two columns that name the members of each record's pair",
  groups = "the column that names each row's group, such as its patient, or false (default: found)",
  time = "the column of each row's time, true for the file's order, or false (default: dates that are in order)",
  order = "the classes, lowest first (default: by value, or else by bytes)",
  ignore = "columns to leave out",
  keep = "columns to use although they look like identifiers, groups or the answer",
  categorical = "columns whose cells are categories, even if they look like numbers",
  missing = "the texts that mark a missing cell (default: NA, N/A, NaN, null, ? and the like)",
  separator = "the mark between cells, or tab or space (default: from the content)",
  tag_separator = "the mark between the labels in a cell of tags (default: any of , ; |)",
  decimal = "the decimal mark, . or , (default: from the content)",
  quote = "true or false: whether a double quote at the start of a cell quotes it (default: true)",
  encoding = "the file's encoding, as iconv names it (default: that of a byte-order mark, or else UTF-8)",
  header = "true or false: whether the first row names the columns (default: from the content)",
  skip = "the number of lines before the header (default: title rows are found)",
}

---The same for the options that only `certify` offers, as a model remembers them.
options.certify_help = {
  predicted = "the columns of another model's predictions, shaped as the answers are; nothing is then learnt",
  score = "its score for the positive class, or how sure it is; or a column for each class, in order",
  row_loss = "the column of its loss on each row, in place of answers and predictions",
  by = "the column that names each row's subgroup: each gets a bound, and a threshold for a goal",
}

---What a command must make of each flag's text: "list" splits it at commas, and "count or list" does so unless it
---is a whole number. Flags that are not here are strings.
options.shapes = {
  labels = "count or list",
  quantity = "list",
  predicted = "list",
  score = "list",
  text = "list",
  dates = "list",
  order = "list",
  ignore = "list",
  keep = "list",
  categorical = "list",
  missing = "list",
  query = "boolean",
  pair = "list",
  groups = "boolean",
  time = "boolean",
  quote = "boolean",
  header = "boolean",
  skip = "number",
}

---Checks the options of a reader. `like` becomes a schema.
---@param what string
---@param given any
---@param further? table<string, pacile.Validator>
---@return table<string, any>
function options.check(what, given, further)
  local settings = check.settings(what, given, check.merge(options.validators, further))
  local chosen = {}
  for _, name in ipairs { "labels", "tags", "target", "quantity", "xml", "row_loss" } do
    chosen[#chosen + 1] = settings[name] and name or nil
  end
  if #chosen > 1 then
    check.fail("%s takes one of labels, tags, target, quantity and xml, not both %s and %s", what, chosen[1], chosen[2])
  elseif settings.row_loss and settings.predicted then
    check.fail("%s takes row_loss or predicted, not both", what)
  elseif type(settings.labels or settings.quantity) == "table" and #(settings.labels or settings.quantity) == 0 then
    check.fail("%s: %s must name at least one column", what, chosen[1])
  elseif settings.groups and settings.time then
    check.fail("%s takes groups or time, not both", what)
  elseif settings.order and not (settings.order[1] and layout.are_names(settings.order)) then
    check.fail("%s: order must list each class once", what)
  end
  settings.quantity = settings.row_loss and { settings.row_loss } or settings.quantity
  settings.like = settings.like and schema.of(settings.like)
  settings.given_cell_options = {}
  for name in next, layout.cell_options do
    settings.given_cell_options[name] = settings[name]
  end
  -- What is only remembered must not refuse a file that reads without it, so the readers keep it apart.
  settings.remembered = settings.like and settings.like.cell_options or {}
  settings.tag_separator = settings.tag_separator or settings.remembered.tag_separator
  if settings.quote == nil then
    settings.quote = settings.remembered.quote
  end
  return settings
end

return options
