-- Every structure with everything that a model can do, from Lua and from the command.
local check = require "pacile.support.check"
local expect = require "tests.support.expect"
local exported = require "tests.support.exported"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"
local structures = require "tests.support.structure_files"

local ROWS, FRESH_ROWS = 450, 30

local function count_abstentions(results)
  local count = 0
  for _, result in ipairs(results) do
    count = count + (result.answer == nil and 1 or 0)
  end
  return count
end

local function has_subgroups(certificate)
  assert.same({ "north", "south" }, { certificate.subgroups[1].name, certificate.subgroups[2].name })
  expect.close(2, certificate.subgroups[2].m / certificate.subgroups[1].m, 0.3)
end

local function mean(list)
  return pacile.matrix.new({ list }):mean()
end

-- Each has the options of `read` and `certify`, and a test of its certificate, which also gets the given losses.
local function uses_of(own)
  local goal = { error = own.goal }
  return {
    { "abstaining in subgroups", check.merge(own.ungrouped, { by = "region" }), { goal = goal }, has_subgroups },
    { "of given outputs", check.merge(own.ungrouped, own.given), {}, function(certificate, losses)
      assert.equal(ROWS, certificate.m)
      expect.close(mean(losses), certificate.empirical_risk, 1e-9)
    end },
    { "of given outputs, abstaining in subgroups of groups", check.merge(own.grouped, own.given, { by = "region" }),
      { goal = goal }, has_subgroups },
    { "from a stream of groups", own.grouped, { stream = true, sample_rows = 60 }, function(certificate, _, report)
      assert.equal("group", certificate.unit)
      assert.is_true(report.stream.learnt_rows > 3 * report.stream.sample_rows)
    end },
  }
end

local function as_flags(options)
  local flags = {}
  for name, value in pairs(options) do
    value = name == "goal" and "error=" .. value.error or type(value) == "table" and table.concat(value, ",") or value
    flags[#flags + 1] = ("--%s %s"):format(name, name == "stream" and "" or value)
  end
  return table.concat(flags, " ")
end

for _, own in ipairs(structures) do
  for _, use in ipairs(uses_of(own)) do
    local read, options = check.merge(own.read, use[2]), check.merge(use[3], { copies = "independent" })
    options.kernel = not read.score and "linear" or nil

    describe(own.name .. " " .. use[1], function()
      local folder, model, rows, fresh, report
      local all, some = "all." .. own.extension, "some." .. own.extension

      setup(function()
        local text, _, losses = own.write(ROWS, 1)
        folder = shell()
        local path, settings = folder:write(all, text), check.merge(options, { loss = own.loss })
        model = options.stream and assert(pacile.certify(path, check.merge(settings, { read = read })))
          or pacile.certify(assert(pacile.data.read(path, read)), settings)
        use[4](model.certificate, losses, model.report)
        text, rows = own.write(FRESH_ROWS, 2, read.score)
        fresh = assert(pacile.data.read(folder:write(some, text), { like = model }))
        report = pacile.report(model, fresh)
      end)

      teardown(function()
        folder:close()
      end)

      it("saves, loads, exports and reports", function()
        local loaded = assert(pacile.decode(model:encode(), { loss = own.structure and own.loss }))
        assert.equal(tostring(model.certificate), tostring(loaded.certificate))
        local results, outputs = exported.check(loaded, rows, { use = own.structure }), model:predict(fresh)
        for row, result in ipairs(results) do
          assert.same(outputs[row] or nil, result.answer)
        end
        local abstentions = count_abstentions(results)
        assert.is_true(abstentions < FRESH_ROWS and (abstentions > 0) == (options.goal ~= nil), abstentions)
        expect.contains(report, "Its mistakes")
        assert.equal(read.by ~= nil, report:find("Subgroups by region") ~= nil)
      end)

      it("does the same by the command", function()
        local loss = own.structure
          and "--structure " .. scratch.quote(folder:write("own.lua", scratch.read(own.structure))) or ""
        local function run(line, ...)
          local output, errors, status = folder.run(("PACILE %s %s"):format(line:format(...), loss))
          assert(status == 0 or status == 3 and options.goal, errors)
          return output
        end
        run("certify %s %s %s --output m.json", all, as_flags(check.merge(read, options)), own.flags or "")
        assert.equal(tostring(model.certificate),
          tostring(assert(pacile.load(folder:path "m.json", { loss = own.structure and own.loss })).certificate))
        assert.equal(own.header, run("predict m.json %s", some):match("[^\n]*"))
        expect.close(model:risk(fresh), json.decode(run("evaluate m.json %s --json", some)).risk, 1e-9)
        local plain = assert(load(run "export m.json"))()
        plain = own.structure and plain.use(dofile(own.structure)) or plain
        assert.same(model:answer(rows[1]), plain.answer(rows[1]))
        expect.contains(run("report m.json %s", some), "Its mistakes")
        expect.contains(folder.succeed "PACILE describe m.json", model.certificate.loss_title)
      end)
    end)
  end
end

describe("a user's structure", function()
  local own = structures[4]
  local text, rows = own.write(60, 1)

  it("is known again by its functions, when it is loaded or exported", function()
    local other = check.merge(dofile(own.structure), { decode = function() return { 1 } end })
    for _, given in ipairs { {}, own.given } do
      local data = assert(pacile.data.parse(text, check.merge(own.read, own.ungrouped, given)))
      local model = pacile.certify(data, { loss = own.loss, kernel = not given.score and "linear" or nil })
      assert.is_nil(assert(pacile.decode(model:encode(), { loss = pacile.loss.structure(other) })).certificate)
      local plain = assert(load(model:export()))()
      expect.raises("call model.use first", plain.answer, rows[1])
      expect.raises("function confidence", plain.use, { decode = other.decode })
      expect.raises("decode is not the function", plain.use, other)
      expect.raises("confidence is not the function", plain.use, check.merge(dofile(own.structure), {
        confidence = function() return 7 end }))
    end
  end)
end)

describe("the subgroups and given outputs of sequences", function()
  local text = structures[5].write(20, 1)
  local function parse(options)
    return pacile.data.parse(text, check.merge({ format = "conllu", target = "HEAD" }, options))
  end

  it("are refused by their cause", function()
    expect.fails('no sequence has "genre"', parse { by = "genre" })
    expect.fails("the same for all of a sequence's tokens", parse { by = "UPOS" })
    expect.fails("how sure the outputs in predicted are", parse { score = "other" })
    expect.fails('the score "south" is not a number', parse { predicted = 9, score = "region" })
    expect.fails("has another use", parse { predicted = { 7, 8 } })
    expect.fails("is no word's place", parse { predicted = 10 })
    expect.raises("name their labels too", pacile.certify, parse { predicted = 9 },
      { loss = pacile.loss.attachment {} })
  end)

  it("may be in a table's columns, where the tokens' scores are averaged", function()
    local data = assert(pacile.data.parse(
      "id,word,tag,said,p,from\n1,a,X,X,0.25,web\n1,b,Y,X,0.75,\n2,c,X,X,1,news\n",
      { sequence = "id", target = "tag", predicted = "said", score = "p", by = "from" }))
    assert.same({ "a", "b", columns = { { "X", "X" } }, fields = { p = 0.5, from = "web" } }, data.tokens[1])
    local model, certificate = pacile.certify(data)
    assert.same({ 0, 0.5 }, { certificate.subgroups[1].empirical_risk, certificate.subgroups[2].empirical_risk })
    exported.check(model, data.tokens)
  end)
end)
