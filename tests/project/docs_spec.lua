-- Runs the README's and the manual's examples: each page's `pacile` commands, and then its Lua blocks as one program,
-- in a folder that holds generated stand-ins for the files that they read.
local generate = require "tests.support.generate"
local messages = require "tests.support.messages"
local scratch = require "tests.support.scratch"

local checkout = scratch.run("pwd"):match("[^\n]+")
local PROGRAMS = { pacile = scratch.lua .. " " .. scratch.quote(checkout .. "/bin/pacile"), ["lua5.4"] = scratch.lua }

local function blocks_of(text, language)
  local blocks = {}
  for block in text:gmatch("\n```" .. language .. "\n(.-\n)```") do
    blocks[#blocks + 1] = block
  end
  return table.concat(blocks)
end

local function assert_runs(folder, command)
  local output, errors, status = scratch.run(("cd %s && %s"):format(scratch.quote(folder.root), command))
  assert(status == 0, command .. "\n" .. errors)
  return output
end

-- As GitHub makes them from headings.
local function has_anchor(text, anchor)
  for heading in ("\n" .. text):gmatch("\n#+ ([^\n]+)") do
    if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
      return true
    end
  end
  return false
end

local function stand_ins()
  local folder = scratch.folder()
  generate.arff(folder, "emotions", generate.labelled(200, 8, 6))
  folder:write("messages.csv", messages.csv(150))
  folder:write("banking77-train.csv", (messages.csv(150):gsub("^message,topic", "text,category")))
  assert_runs(folder, ("ln -s %s ."):format(scratch.quote(checkout .. "/examples")))
  assert_runs(folder, scratch.lua .. " examples/orders.lua 400 > orders.csv")
  assert_runs(folder, scratch.lua .. " examples/orders.lua 300 2 > new.csv")
  return folder
end

describe("the manual", function()
  local files, readme = stand_ins(), scratch.read("README.md")

  for page in scratch.run("find README.md docs -name '*.md' | sort"):gmatch("[^\n]+") do
    local text = scratch.read(page)

    it(page .. " has examples that run", function()
      local folder = scratch.folder()
      assert_runs(folder, ("cp -R %s/. ."):format(scratch.quote(files.root)))
      for program, words in ("\n" .. blocks_of(text, "sh")):gmatch("\n(%S+) ([^\n#]+)") do
        if PROGRAMS[program] then
          assert_runs(folder, PROGRAMS[program] .. " " .. words)
        end
      end
      folder:write("page.lua", blocks_of(text, "lua"))
      assert_runs(folder, scratch.lua .. " page.lua")
    end)

    it(page .. " is listed in the README, and has links that lead somewhere", function()
      assert.truthy(page == "README.md" or readme:find("(" .. page .. ")", 1, true))
      for file, anchor in text:gsub("\n```.-\n```", ""):gsub("`.-`", ""):gmatch("%]%(([^:#)]*)#?([^:)]*)%)") do
        local target = file == "" and text or scratch.read(page:match("^(.-)[^/]*$") .. file)
        assert(anchor == "" or has_anchor(target, anchor), ("no heading for %s#%s"):format(file, anchor))
      end
    end)
  end

  it("describes every public name, as the annotations do now", function()
    local output, errors, status = scratch.run(scratch.lua .. " make/reference.lua")
    assert(status == 0, errors)
    assert(output == scratch.read("docs/reference/lua.md"), "docs/reference/lua.md is stale: run `make reference`")
  end)

  it("adds a feature step that can be saved and exported", function()
    local folder = scratch.folder()
    for path, code in scratch.read("docs/architecture.md"):gmatch("\n```lua lua/(%S+)\n(.-\n)```") do
      assert_runs(folder, "mkdir -p " .. path:match("(.*)/"))
      folder:write(path, code)
    end
    folder:write("try.lua", [[
      package.path = "./?.lua;" .. package.path
      require "pacile.features.max_abs"
      local pacile = require "pacile"
      local learner = pacile.learner.ridge { features = { pacile.features.max_abs { to = 2 } }, lambda = 1e-9 }
      local model = assert(pacile.decode(learner:fit({ x = { { -4 }, { 2 } }, y = { 0.5, 6.5 } }):encode()))
      io.write(("%.3f %.3f"):format(model:transform({ { -4 } }):get(1, 1), load(model:export())().answer { 1 }))
    ]])
    assert.equal("-2.000 5.500", assert_runs(folder, scratch.lua .. " try.lua"))
  end)
end)

describe("the example of a user's learner and step", function()
  it("certifies, in under 60 lines", function()
    local output = scratch.run(scratch.lua .. " examples/nearest_neighbours.lua")
    assert.truthy(output:find("the model beats it.*\ninside\n$"))
    assert.is_true(select(2, scratch.read("examples/nearest_neighbours.lua"):gsub("\n", "")) < 60)
  end)
end)

describe("the demonstration", function()
  it("shows a certificate just above the true risk", function()
    local output = scratch.run(scratch.lua .. " examples/demo.lua")
    local bound, risk = tonumber(output:match("at most ([%d.]+),")), tonumber(output:match("is ([%d.]+)%.\n$"))
    assert.is_true(risk < bound and bound < risk + 0.02)
  end)
end)
