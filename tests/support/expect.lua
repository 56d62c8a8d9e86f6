-- Assertions shared by the specs.
local assert = require "luassert"

local expect = {}

local function plain(value)
  return type(value) == "userdata" and value:to_table() or value
end

local function compare(expected, actual, tolerance, place)
  if type(expected) == "table" then
    assert(type(actual) == "table" and #actual == #expected, place .. ": the shapes differ")
    for index, item in ipairs(expected) do
      compare(plain(item), plain(actual[index]), tolerance, ("%s[%d]"):format(place, index))
    end
    return
  end
  local near = math.abs(expected - actual) <= tolerance * math.max(1, math.abs(expected))
  if not near then
    error(("%s: expected %.17g, got %.17g"):format(place, expected, actual), 0)
  end
end

-- Numbers, nested lists or matrices agree: absolutely below 1, relatively above.
function expect.close(expected, actual, tolerance)
  local agree, problem = pcall(compare, plain(expected), plain(actual), tolerance or 1e-10, "value")
  if not agree then
    error(problem, 2)
  end
end

function expect.contains(text, fragment)
  assert(tostring(text):find(fragment, 1, true), ("expected %q in: %s"):format(fragment, tostring(text)))
end

-- The call raises, and its message holds the fragment.
function expect.raises(fragment, action, ...)
  local returned, message = pcall(action, ...)
  assert(not returned, "expected an error with: " .. fragment)
  expect.contains(message, fragment)
end

-- The results are nil and a message that holds the fragment.
function expect.fails(fragment, result, message)
  assert(result == nil, "expected a failure with: " .. fragment)
  expect.contains(message, fragment)
end

-- Outputs of any kind. Numbers may differ by rounding.
function expect.same_output(expected, actual)
  if type(expected) == "number" then
    return expect.close(expected, actual, 1e-9)
  elseif type(expected) ~= "table" then
    return assert.equal(expected, actual)
  end
  assert.equal(#expected, #actual)
  for key, item in pairs(expected) do
    expect.same_output(item, actual[key])
  end
end

return expect
