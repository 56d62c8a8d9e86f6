local core = require "pacile.core"
local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"

local codec = core.codec

local lines, rng = { "size,town,sold" }, pacile.rng(1)
for row = 1, 60 do
  local size = row % 7 == 0 and "" or rng:integer(1, 9)
  lines[row + 1] = ("%s,t%d,%s"):format(size, row % 4, row % 8 < 3 and "yes" or "no")
end
local data = assert(pacile.data.parse(table.concat(lines, "\n"), { target = "sold" }))
local saved = pacile.learner.trees { rounds = 2, leaves = 4 }:fit(data):encode()

-- The file with its step changed, under the checksum that it then needs.
local function changed(change)
  local document = json.decode(saved)
  change(document.content.steps[1])
  document.checksum = nil
  document.checksum = codec.checksum(json.encode(document))
  return pacile.decode(json.encode(document))
end

-- A field that is a number names one of the parts.
local function with_bytes(field, bytes)
  return changed(function(step)
    local holder = math.type(field) and step.parts or step
    holder[field] = codec.to_base64(bytes)
    step.parts = field ~= "trees" and step.parts or nil
  end)
end

local function assert_refused(reason, model, problem)
  assert.is_nil(model)
  assert.matches("the model is damaged: .*" .. reason, problem)
end

describe("damaged trees", function()
  local leaf = "\4\0" .. string.pack("<f", 1)

  it("are refused at load", function()
    assert(with_bytes("trees", "\1\2" .. leaf .. leaf))
    for _, bytes in ipairs {
      "\1\2" .. leaf, -- a child is missing
      "\9\2" .. leaf .. leaf, -- there is no third feature
      "\1\200" .. leaf .. leaf, -- nor such a code
      "\3\2" .. leaf .. leaf, -- a set of numbers
      "\5\2" .. leaf .. leaf, -- a threshold on a category
      "\4\2" .. string.pack("<f", 1), -- there is no third output
      "\4\0" .. string.pack("<f", 0 / 0),
      "\12" .. ("\0\0\0\0\0"):rep(3),
      ("\255"):rep(40),
      ("\1\2"):rep(100000),
    } do
      assert_refused("tree 1 is cut short", with_bytes("trees", bytes))
    end
  end)

  it("are refused if their parts do not fit together", function()
    for part = 1, 4 do
      assert_refused("do not fit together", with_bytes(part, ""))
    end
    assert_refused("four parts", changed(function(step)
      step.parts[4] = nil
    end))
  end)

  it("are refused if their bins or their shape are wrong", function()
    for _, bytes in ipairs {
      string.pack("<BBI4d", 0, 1, 5, 1),
      string.pack("<BBI4dd", 0, 2, 0, 2, 1),
      string.pack("<BBI4d", 0, 1, 0, math.huge),
      string.pack("<BBI4I4", 1, 2, 2, 1),
      string.pack("<BBI4", 0, 255, 0),
    } do
      assert_refused("bins", with_bytes("bins", bytes))
    end
    assert_refused("does not take rows", changed(function(step)
      step.columns = 9
    end))
  end)

  it("are refused or predict, whichever byte changes", function()
    local step, loaded = json.decode(saved).content.steps[1], 0
    for _, field in ipairs { "bins", 1, 2, 3, 4 } do
      local bytes = codec.from_base64(step[field] or step.parts[field])
      for place = 1, #bytes do
        local other = string.char(bytes:byte(place) ~ 1 << rng:integer(0, 7))
        local model = with_bytes(field, bytes:sub(1, place - 1) .. other .. bytes:sub(place + 1))
        loaded = loaded + (model and model:predict(data):shape() // 60 or 0)
      end
    end
    assert.is_true(loaded > 20)
  end)

  it("can be as deep as they are long without harm", function()
    local model = assert(with_bytes("trees", ("\1\8"):rep(50000) .. leaf:rep(50001)))
    assert.equal("no", (model:answer { size = 3, town = "t1" }))
  end)

  it("include binned rows that point outside the histogram", function()
    local binning = core.trees.binning(string.pack("<BBI4d", 2, 1, 0, 0.5), 1)
    local x = pacile.matrix.new { { 1 }, { 0 } }
    local block = binning:block(x)
    block:fill(x)
    local bytes = block:pack()
    assert.equal(bytes, binning:unpack(bytes):pack())
    expect.raises("damaged", binning.unpack, binning, bytes:sub(1, -65) .. ("\9"):rep(64))
    expect.raises("damaged", binning.unpack, binning, bytes:sub(2))
  end)
end)
