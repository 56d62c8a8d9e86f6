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
    { "in groups", own.grouped, {}, function(certificate)
      assert.equal("group", certificate.unit)
      assert.is_true(certificate.m < ROWS / 2)
    end },
    { "abstaining in subgroups", check.merge(own.ungrouped, { by = "region" }), { goal = goal }, has_subgroups },
    { "of given outputs", check.merge(own.ungrouped, own.given), {}, function(certificate, losses)
      assert.equal(ROWS, certificate.m)
      expect.close(mean(losses), certificate.empirical_risk, 1e-9)
    end },
    { "of given outputs, abstaining in subgroups of groups", check.merge(own.grouped, own.given, { by = "region" }),
      { goal = goal }, has_subgroups },
    { "from a stream", own.ungrouped, { stream = true, sample_rows = 60 }, function(_, _, report)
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
