local expect = require "tests.support.expect"
local forge = require "tests.support.forge"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local features, learner = pacile.features, pacile.learner
local data = generate.labelled(60, 4, 3)
local sparse = pacile.data.new { x = generate.thinned(60, 30, 0.1):to_sparse(), y = data.y }

describe("a saved model", function()
  local steps = { features.standardize {}, features.normalize {}, features.nystrom { landmarks = 9 }, features.bias {} }
  local cases = {
    ridge = { learner.ridge { features = steps }:fit(data), data },
    ["sparse kernel ridge"] = { learner.kernel_ridge { kernel = pacile.kernel.polynomial {} }:fit(sparse), sparse },
    relaxed = { learner.relaxed { kappa = 2, features = steps }:fit(data), data },
    holdout = { pacile.certify(data, { per_label = true, kernel = "rbf" }), data },
    ["sparse holdout"] = { pacile.certify(sparse, { loss = pacile.loss.f1 { labels = 3 } }), sparse },
    pac_bayes = { pacile.certify(data, { prior_share = 0.3, loss = pacile.loss.zero_one { labels = 3 } }), data },
  }
  for name, case in pairs(cases) do
    it("comes back whole, to the bit: " .. name, function()
      local model, rows = case[1], case[2]
      local loaded = assert(pacile.decode(model:encode()))
      assert.equal(model:scores(rows):pack(), loaded:scores(rows):pack())
      assert.equal(model:predict(rows), loaded:predict(rows))
      assert.equal(model:encode(), loaded:encode())
      assert.same(model.report, loaded.report)
      assert.equal(tostring(model.certificate), tostring(loaded.certificate))
      if model.posterior then
        assert.same(model:sample(rows, { scores = true }), loaded:sample(rows, { scores = true }))
      end
    end)
  end

  local model = pacile.certify(generate.labelled(20, 2, 1), { kernel = "linear" })
  local text = model:encode()

  it("has the same bytes in another process", function()
    local script = [[io.write(require("pacile").certify(require("tests.support.generate").labelled(20, 2, 1),
      { kernel = "linear" }):encode())]]
    assert.equal(text, (scratch.run(scratch.lua .. " -e " .. scratch.quote(script))))
  end)

  it("is JSON with sorted keys, exact numbers, and plain slashes", function()
    local named = pacile.data.new { x = { { 1 }, { 2 } }, y = { { 0 }, { 1 } }, feature_names = { "a/\\/\n" } }
    for _, lambda in ipairs { 1, 0.1, 1e100, 2 / 3 } do
      local saved = learner.ridge { lambda = lambda }:fit(named):encode()
      assert.equal(json.encode(json.decode(saved)), saved)
      assert.equal(lambda, assert(pacile.decode(saved)).report.lambda)
    end
  end)

  it("survives being reformatted", function()
    assert.equal(text, assert(pacile.decode(text:gsub('":', '" :\r\n  ') .. "\n")):encode())
  end)

  it("is refused when cut at any length", function()
    for length = 0, #text - 1 do
      expect.fails("damaged", pacile.decode(text:sub(1, length)))
    end
  end)

  it("is refused, or means the same, when any one character changes", function()
    for place = 1, #text do
      local changed = text:sub(1, place - 1) .. (text:sub(place, place) == "1" and "2" or "1") .. text:sub(place + 1)
      local loaded = pacile.decode(changed)
      -- The last of a number's 17 digits can change and still name the same double.
      assert.is_true(loaded == nil or loaded:encode() == text)
    end
    local weights = text:match('"weights":{"cells":"()')
    expect.fails("checksum", pacile.decode(text:sub(1, weights - 1) .. "AAAA" .. text:sub(weights + 4)))
  end)

  it("is refused when it is newer, or something else", function()
    expect.fails("format version 4, from a newer pacile", pacile.decode((text:gsub('"version":3', '"version":4'))))
    expect.fails("not a pacile model", pacile.decode("[1, 2]"))
    expect.fails("not JSON", pacile.decode("os.exit(1)"))
    expect.fails("No such file", pacile.load("no such folder/model.json"))
  end)

  it("is refused when its parts do not fit, even with a good checksum", function()
    for fragment, spoil in pairs {
      ["does not take rows"] = function(content)
        content.steps[1].columns[1] = 9
      end,
      ["known feature step"] = function(content)
        content.steps[1].kind = "load"
      end,
      ["must have the shape"] = function(content)
        content.head.weights = forge.matrix(pacile.matrix.zeros(5, 5))
      end,
      ["NaN"] = function(content)
        content.fill = forge.matrix(pacile.matrix.new { { 0 / 0, 0 } })
      end,
      ["base64"] = function(content)
        content.fill.cells = "?"
      end,
    } do
      expect.fails(fragment, pacile.decode(forge.changed(text, spoil)))
    end
  end)

  it("replaces a file through its link, keeping its permissions and leaving nothing else behind", function()
    local folder = scratch.folder()
    folder:write("real.json", "earlier")
    scratch.run(("cd %s && chmod 600 real.json && ln -s real.json link.json"):format(scratch.quote(folder.root)))
    assert.is_true(model:save(folder:path("link.json")))
    assert.equal(text, scratch.read(folder:path("real.json")))
    assert.equal("link.json 777\nreal.json 600\n",
      (scratch.run("cd " .. scratch.quote(folder.root) .. " && stat -c '%n %a' *")))
    expect.fails("can't write", model:save(folder:path("absent/model.json")))
    expect.fails("can't write", model:save(folder.root))
  end)
end)
