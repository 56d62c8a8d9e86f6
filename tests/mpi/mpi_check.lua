-- Run by `make test-mpi`, as the main specs must pass without MPI.
local expect = require "tests.support.expect"
local gzip = require "tests.support.gzip"
local messages = require "tests.support.messages"
local mpirun = require "tests.mpi.ranks"
local pacile = require "pacile"
local rows = require "tests.support.stream_rows"
local scratch = require "tests.support.scratch"
local structure_files = require "tests.support.structure_files"

local ROOT = scratch.run("pwd"):match("[^\n]+")
local COMMAND = scratch.lua .. " " .. scratch.quote(ROOT .. "/bin/pacile")
local TIMED_OUT = 124

describe("ranks", function()
  local folder, temporary, lines = scratch.folder(), scratch.folder(), rows.lines(24000)
  local grouped = {}
  for row = 1, 6000 do
    grouped[row] = ("%s,ward %d"):format(lines[row], row * row % 1009)
  end
  folder:write("all.csv", rows.text(lines))
  folder:write("grouped.csv", rows.text(grouped, nil, nil, rows.HEADER .. ",ward"))
  folder:write("messages.csv", messages.csv(1500))
  folder:write("sentences.conll", rows.sentences(500))
  for part = 1, 4 do
    folder:write(("part-%d.csv"):format(part), rows.text(lines, part * 6000 - 5999, part * 6000))
  end

  local function run(count, words)
    os.remove(folder:path("model.json"))
    local output, errors, status = scratch.run(("cd %s && OPENBLAS_NUM_THREADS=1 TMPDIR=%s timeout 300 %s %s"):format(
      scratch.quote(folder.root), scratch.quote(temporary.root), mpirun(count), words))
    assert.not_equal(TIMED_OUT, status)
    return output, errors, status
  end

  local function certify(count, words)
    local output, errors, status = run(count, ("%s certify %s --mpi --output model.json"):format(COMMAND, words))
    assert(status == 0, errors)
    assert.equal(1, select(2, output:gsub("Expected", "")))
    return assert(pacile.load(folder:path("model.json")))
  end

  local function assert_alike(one, other, tolerance)
    local a, b = one.certificate, other.certificate
    assert.same({ a.m, a.warnings, one.report.stream }, { b.m, b.warnings, other.report.stream })
    expect.close({ a.bound, a.empirical_risk, a.baseline or 0 }, { b.bound, b.empirical_risk, b.baseline or 0 },
      tolerance)
    -- A digest of the rows of the first part.
    assert.equal(assert(one:encode():match('"totals":%b[]')), other:encode():match('"totals":%b[]'))
  end

  local function assert_ends_job(fragment, ...)
    local output, errors, status = ...
    assert.equal("", output)
    assert.not_equal(0, status)
    expect.contains(errors, fragment)
    assert.is_nil(io.open(folder:path("model.json")))
    assert.equal("", (scratch.run("find " .. scratch.quote(temporary.root) .. " -name '*pacile*'")))
  end

  it("share given scores, and find each subgroup's threshold as one does", function()
    local rng, scored = pacile.rng(1), { "shop,kind,margin" }
    for row = 1, 20000 do
      local is_attack = rng:uniform() < 0.2
      scored[row + 1] = ("s%d,%s,%.4f"):format(row % 3, is_attack and "attack" or "fine",
        rng:normal() + (is_attack and 2 or 0))
    end
    folder:write("scored.csv", table.concat(scored, "\n"))
    local words = "scored.csv --target kind --score margin --by shop --goal fpr=0.05"
    assert.same(certify(1, words).certificate.subgroups, certify(2, words).certificate.subgroups)
  end)

  it("learn every structure from all the rows, as one does", function()
    for _, own in ipairs(structure_files) do
      folder:write("rows." .. own.extension, (own.write(500, 1)))
      local words = ("rows.%s --sample-rows 60 --kernel linear %s"):format(own.extension, own.extension == "conllu"
        and "--target HEAD" or "--query search --target grade" .. (own.read.pair and " --pair invoice,payment" or ""))
      if not own.loss then
        local alone = certify(1, words)
        assert.is_true(alone.report.stream.learnt_rows > 180)
        assert_alike(alone, certify(2, words), 1e-9)
      end
    end
  end)

  it("hold out the same rows and give the same certificate, from one file or several", function()
    local words = " --target class --sample-rows 500"
    local alone = certify(1, "all.csv" .. words)
    assert.is_true(alone.report.stream.learnt_rows > 10000)
    assert_alike(alone, certify(2, "all.csv" .. words), 1e-9)
    assert_alike(alone, certify(3, "all.csv" .. words), 1e-9)
    assert_alike(alone, certify(3, "part-*.csv" .. words), 1e-9)
    folder:write("all.csv.gz", gzip.packed(rows.text(lines)))
    assert_alike(alone, certify(3, "all.csv.gz" .. words), 1e-9)
  end)

  it("agree on groups that lie across them, on texts and on sequences", function()
    for _, words in ipairs {
      "grouped.csv --target class --groups ward --kernel linear --sample-rows 500",
      "messages.csv --target topic --text message --sample-rows 100",
      "sentences.conll --sample-rows 30",
    } do
      assert_alike(certify(1, words), certify(3, words), 1e-6)
    end
  end)

  it("agree on a blend that comes after a step written in Lua", function()
    local script = scratch.lua .. " " .. folder:write("own.lua", [[
      local pacile = require "pacile"
      local doubled = pacile.features.custom { name = "doubled", apply = function(x) return x * 2 end }
      local model = assert(pacile.certify("part-1.csv", { mpi = true, read = { target = "class" }, sample_rows = 200,
        learner = pacile.learner.auto { features = { doubled } } }))
      if os.getenv "OMPI_COMM_WORLD_RANK" == "0" then
        io.write(("%.6f %s"):format(model.certificate.bound, model.report.stream.learnt_rows > 200))
      end
    ]])
    local alone = run(1, script)
    expect.contains(alone, "true")
    assert.equal(alone, (run(2, script)))
  end)

  it("end with the message of a bad line that one of them meets", function()
    folder:write("bad.csv", rows.text(lines, 1, 50) .. "1,2\n")
    local output, errors, status = run(3, COMMAND .. " certify part-1.csv part-2.csv bad.csv --target class --mpi "
      .. "--output model.json")
    assert_ends_job("bad.csv, line 52", output, errors, status)
    assert.equal(1, select(2, errors:gsub("bad%.csv", "")))
  end)

  it("end at once if the leader can't write the model", function()
    assert_ends_job("absent/model.json",
      run(2, COMMAND .. " certify all.csv --target class --mpi --output absent/model.json"))
  end)

  local function fail_in_one(code)
    return run(3, scratch.lua .. " " .. folder:write("job.lua", ([[
      local rank = os.getenv "OMPI_COMM_WORLD_RANK"
      local model = assert(require "pacile".certify("all.csv", { mpi = true, read = { target = "class" },
        sample_rows = 200, learner = require "pacile".learner.trees {},
        progress = function(report)
          if rank == "1" and report.stage == "boosting trees" and report.done == 3 then
            %s
          end
        end }))
      assert(model:save "model.json")
    ]]):format(code)))
  end

  it("end when a call of MPI returns an error in one", function()
    local preload = "env LD_PRELOAD=" .. scratch.quote(package.searchpath("failing_mpi", package.cpath))
    for _, call in ipairs { "MPI_Comm_dup:1", "MPI_Allreduce:1", "MPI_Allreduce:2", "MPI_Allreduce:3",
      "MPI_Alltoallv:1", "MPI_Alltoallv:4" } do
      assert_ends_job(call:match("[^:]+") .. " failed: MPI_ERR_OTHER", run(2, ("%s FAILING_CALL=%s %s %s"):format(
        preload, call, COMMAND, "certify all.csv --target class --mpi --output model.json")))
    end
  end)

  it("share the machine's cores, unless the user has set the number of threads", function()
    folder:write("small.csv", rows.text(lines, 1, 200))
    local script = scratch.lua .. " " .. folder:write("threads.lua", [[
      assert(require "pacile.command" { "certify", "small.csv", "--target", "class", "--mpi" } == 0)
      io.stderr:write(require "pacile".info().threads .. " ")
    ]])
    local function threads(count, setting)
      return (select(2, run(count, ("--bind-to none env %s %s"):format(setting, script))))
    end
    local alone = tonumber(threads(1, "-u OPENBLAS_NUM_THREADS"))
    assert.equal(tonumber((scratch.run("env -u OPENBLAS_NUM_THREADS " .. scratch.lua
      .. [[ -e 'print(require "pacile".info().threads)']]))), alone)
    local share = math.min(alone, math.max(1, tonumber((scratch.run("nproc"))) // 2))
    assert.equal((share .. " "):rep(2), threads(2, "-u OPENBLAS_NUM_THREADS"))
    assert.equal((alone .. " "):rep(2), threads(2, "OPENBLAS_NUM_THREADS=" .. alone))
  end)

  it("end when one is killed", function()
    assert_ends_job("signal 9", fail_in_one 'os.execute "kill -KILL $PPID"')
  end)

  it("end when one raises, cancels or exits", function()
    assert_ends_job("out of paper", fail_in_one 'error "out of paper"')
    assert_ends_job("cancelled", fail_in_one "return false")
    assert_ends_job("another rank has ended", fail_in_one "os.exit(0)")
  end)
end)

describe("the rock", function()
  it("installs a module that joins the ranks", function()
    local tree, version = scratch.folder(), _VERSION:match("%d.*")
    local _, errors, status = scratch.run(("luarocks --lua-version=%s --tree %s --only-server %s make --deps-mode none "
      .. "src/mpi/pacile-mpi-scm-1.rockspec"):format(version, scratch.quote(tree.root), scratch.quote(tree.root)))
    assert(status == 0, errors)
    local code = ("package.cpath = %q; io.write((select(2, require 'pacile_mpi'.start())))"):format(
      tree:path("lib/lua/" .. version .. "/?.so"))
    assert.equal("22", (scratch.run(("%s %s -e %s"):format(mpirun(2), scratch.lua, scratch.quote(code)))))
  end)
end)
