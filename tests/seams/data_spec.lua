-- What every kind of answers and of inputs must do.
local answers = require "pacile.data.answers"
local cases = require "tests.seams.cases"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local generate = require "tests.support.generate"
local inputs = require "pacile.data.inputs"
local json = require "tests.support.json"
local pacile = require "pacile"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"

describe("every kind of", function()
  it("answers has a case", function()
    assert.same({}, cases.unused(answers.kinds, function(case)
      return { protocol.of(case.model().loss).output }
    end))
  end)

  it("inputs has a case", function()
    assert.same({}, cases.unused(inputs.kinds, function(case)
      local names = {}
      for index, kind in ipairs(inputs.kinds_in(schema.of(case.data))) do
        names[index] = kind.name
      end
      return names
    end))
  end)
end)

for _, case in ipairs(cases) do
  describe("the rows of " .. case.name, function()
    local data = case.data

    it("keep their inputs and answers when selected and joined", function()
      local joined = pacile.data.concat { data:select { 3, 1 }, data:select(generate.range(2, data:size())) }
      local all = digest.rows(data)
      assert.equal(all:select_rows { 3, 1, table.unpack(generate.range(2, data:size())) }, digest.rows(joined))
      assert.is_true(#digest.distinct_rows(all) > 3)
      assert.equal(answers.of_data(data), answers.of_data(joined))
    end)

    it("have a schema that survives a file", function()
      local restored = json.decode(json.encode(dataset.schema(data)))
      assert.is_true(schema.validate(restored))
      assert.equal(digest.rows(data), digest.rows(schema.align(restored, data)))
    end)

    it("have inputs with a length and a cost, and a row of cells in their named columns", function()
      local columns, raw = dataset.schema(data), dataset.raw(data)
      for _, kind in ipairs(inputs.kinds_in(columns)) do
        assert.is_true(kind.length(raw[kind.name][1][1]) >= 0 and kind.bytes.stored <= kind.bytes.learning)
        assert.is_string(kind.counted(columns, 1))
        assert.equal(kind.of_row ~= nil, (kind.export and kind.usage and kind.example) ~= nil)
      end
      assert.same({ data:size(), schema.x_columns(inputs.columns(columns)) }, { inputs.cells(columns, raw):shape() })
    end)

    it("have a default loss, and a summary of their answers", function()
      local kind = answers.of_data(data)
      assert.is_function(pacile.loss[kind.default_loss])
      for _, entry in ipairs(kind.summarize(data)) do
        assert.is_string(entry.name)
      end
    end)
  end)
end
