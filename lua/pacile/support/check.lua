-- Checks of arguments and settings. Every error points at the nearest line outside the library.
local core = require "pacile.core"

core.mark_library()

local check = {}

---What a setting must be.
---@class pacile.Validator
---@field expects string completes "delta must be ..."
---@field accepts fun(value: any): boolean
---@field convert? fun(value: any, what: string): any
---@field default? any
---@field required? boolean

---Raises an error for misuse. Pass fractions through `core.format_number` or `check.show`, which ignore the locale.
---@param format string
---@param ... any
function check.fail(format, ...)
  core.raise(format:format(...))
end

---A short description of any value, for messages. It runs none of the value's metamethods.
---@param value any
---@return string
function check.show(value)
  local kind = type(value)
  if kind == "number" then
    return core.format_number(value)
  elseif kind == "string" then
    return '"' .. (#value > 60 and value:sub(1, 57) .. "..." or value) .. '"'
  elseif kind == "nil" or kind == "boolean" then
    return tostring(value)
  end
  return "a " .. kind
end

---Ends a message about an unknown name with the nearest known one, or else with all of them.
---@param name any
---@param known string[]
---@return string
function check.suggest(name, known)
  return core.suggest(type(name) == "string" and name or "", known)
end

---@generic K
---@param map table<K, any>
---@return K[]
function check.sorted_keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  table.sort(keys, core.precedes)
  return keys
end

---@param expects string
---@param accepts fun(value: any): boolean
---@param convert? fun(value: any, what: string): any
---@return pacile.Validator
function check.validator(expects, accepts, convert)
  return { expects = expects, accepts = accepts, convert = convert }
end

---@param validator pacile.Validator
---@return pacile.Validator
function check.required(validator)
  return { expects = validator.expects, accepts = validator.accepts, convert = validator.convert, required = true }
end

---@param validator pacile.Validator
---@param default any
---@return pacile.Validator
function check.default(validator, default)
  return { expects = validator.expects, accepts = validator.accepts, convert = validator.convert, default = default }
end

---Checks one value, and returns it as the validator converts it.
---@param what string
---@param value any
---@param validator pacile.Validator
---@return any
function check.value(what, value, validator)
  if not validator.accepts(value) then
    check.fail("%s must be %s, not %s", what, validator.expects, check.show(value))
  end
  if validator.convert then
    return validator.convert(value, what)
  end
  return value
end

---Checks a table of settings, and returns a new one with the defaults filled in.
---@param what string the function that takes them
---@param given any
---@param validators table<string, pacile.Validator>
---@return table<string, any>
function check.settings(what, given, validators)
  if given == nil then
    given = {}
  elseif type(given) ~= "table" then
    check.fail("%s takes a table of settings, not %s", what, check.show(given))
  end
  local names = check.sorted_keys(validators)
  for key in next, given do
    if not validators[key] then
      check.fail("%s has no setting %s%s", what, check.show(key), check.suggest(key, names))
    end
  end
  local settings = {}
  for _, name in ipairs(names) do
    local validator, value = validators[name], rawget(given, name)
    if value ~= nil then
      settings[name] = check.value(what .. ": " .. name, value, validator)
    elseif validator.required then
      check.fail("%s needs the setting %s, %s", what, name, validator.expects)
    else
      settings[name] = validator.default
    end
  end
  return settings
end

---A new table with the entries of all the given ones; later ones win.
---@param ... table
---@return table
function check.merge(...)
  local merged = {}
  for _, part in ipairs { ... } do
    for key, value in next, part do
      merged[key] = value
    end
  end
  return merged
end

---A validator for finite numbers that pass a test.
---@param expects string
---@param test fun(value: number): boolean
---@return pacile.Validator
function check.number_where(expects, test)
  return check.validator(expects, function(value)
    return type(value) == "number" and value - value == 0 and test(value)
  end)
end

---@param low integer
---@param high? integer 2^31 - 1 by default
---@return pacile.Validator
function check.whole(low, high)
  local expects = high and ("a whole number from %d to %d"):format(low, high)
    or ("a whole number of at least %d, below 2^31"):format(low)
  return check.validator(expects, function(value)
    return type(value) == "number" and math.tointeger(value) ~= nil and value >= low and value <= (high or 0x7fffffff)
  end, math.tointeger)
end

---@param ... string
---@return pacile.Validator
function check.one_of(...)
  local allowed = {}
  for _, choice in ipairs { ... } do
    allowed[choice] = true
  end
  return check.validator('one of "' .. table.concat({ ... }, '", "') .. '"', function(value)
    return value ~= nil and allowed[value] == true
  end)
end

---Whether a value is a table whose keys are exactly 1 to n.
---@param value any
---@return boolean
function check.is_list(value)
  if type(value) ~= "table" then
    return false
  end
  local count, length = 0, rawlen(value)
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      return false
    end
    count = count + 1
  end
  return count == length
end

---A validator for lists, which it copies.
---@param item pacile.Validator
---@return pacile.Validator
function check.list_of(item)
  return check.validator("a list, each item " .. item.expects, check.is_list, function(list, what)
    local copy = {}
    for index = 1, rawlen(list) do
      copy[index] = check.value(("%s[%d]"):format(what, index), rawget(list, index), item)
    end
    return copy
  end)
end

---A validator for a table with these fields and no others, which it copies.
---@param validators table<string, pacile.Validator>
---@return pacile.Validator
function check.record(validators)
  return check.validator("a table", check.table.accepts, function(value, what)
    return check.settings(what, value, validators)
  end)
end

---A validator for a saved record whose kind says which fields it has, and perhaps how to restore it from them.
---@param expects string
---@param key string the field that names the kind
---@param kinds table<string, { saved: table<string, pacile.Validator>, restore?: function }>
---@param default? string the kind of a record that names none
---@return pacile.Validator
function check.variant(expects, key, kinds, default)
  return check.validator(expects, function(value)
    return type(value) == "table" and kinds[value[key] or default] ~= nil
  end, function(value, what)
    local kind = kinds[value[key] or default]
    local record = check.settings(what, value, check.merge(kind.saved, { [key] = check.string }))
    return kind.restore and kind.restore(record) or record
  end)
end

---@param x pacile.Matrix
---@param rows integer
---@param columns integer
---@return boolean
function check.has_shape(x, rows, columns)
  local actual_rows, actual_columns = x:shape()
  return actual_rows == rows and actual_columns == columns
end

---@param first pacile.Validator
---@param second pacile.Validator
---@return pacile.Validator
function check.either(first, second)
  return check.validator(first.expects .. ", or " .. second.expects, function(value)
    return first.accepts(value) or second.accepts(value)
  end, function(value, what)
    return check.value(what, value, first.accepts(value) and first or second)
  end)
end

---@param kind type
---@param expects string
---@return pacile.Validator
local function of_type(kind, expects)
  return check.validator(expects, function(value)
    return type(value) == kind
  end)
end

check.boolean = of_type("boolean", "true or false")
check.string = of_type("string", "a string")
check.table = of_type("table", "a table")
check.callback = of_type("function", "a function")
check.number = check.number_where("a finite number", function()
  return true
end)
check.positive = check.number_where("a number above 0", function(value)
  return value > 0
end)
check.non_negative = check.number_where("a number of at least 0", function(value)
  return value >= 0
end)
check.probability = check.number_where("a number strictly between 0 and 1", function(value)
  return value > 0 and value < 1
end)
check.count = check.whole(1)
-- A seed survives a trip through JSON.
check.seed = check.default(check.whole(-(1 << 53), 1 << 53), 1)
check.rng = check.validator("a generator from pacile.rng", core.rng.is_rng)
check.matrix = check.validator("a matrix or a table of rows", function(value)
  return type(value) == "table" or core.matrix.is_matrix(value)
end, core.matrix.from)

---The values that a loss can take: `high` for [0, high], or `{ low, high }`. It converts to the second form.
check.range = check.validator("a number above 0, or a pair { low, high } with low < high", function(range)
  if check.is_list(range) and rawlen(range) == 2 then
    local low, high = rawget(range, 1), rawget(range, 2)
    return check.number.accepts(low) and check.number.accepts(high) and check.positive.accepts(high + 0.0 - low)
  end
  return check.positive.accepts(range)
end, function(range)
  return type(range) == "table" and { rawget(range, 1), rawget(range, 2) } or { 0, range }
end)

return check
