local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local read = require "pacile.read"
local scratch = require "tests.support.scratch"

local like = parsed.text("id,v,c,y\n1,1.5,red,a\n2,2,blue,b\n", { target = "y" })

local function all(file, options, private)
  local batches = {}
  for batch in assert(read.stream(file, options, private)) do
    batches[#batches + 1] = batch
  end
  return batches
end

describe("read.stream", function()
  it("gives a row for every line, passes over the answers, and copies cells", function()
    local path = scratch.folder():write("later.csv", 'id,v,c,y\n007,1.50,red,new\n,\n\n"x,y",3,blue,\n')
    local batch = all(path, { like = like }, { answers = false, every_line = true, copy = { "id", 2 } })[1]
    assert.same({ { 1.5, 0, 1 }, { "?", 0, 0 }, { 3, 1, 0 } }, parsed.rows(batch.x))
    assert.same({ { "007", "1.50" }, { "", "" }, { "x,y", "3" } }, batch.copied)
    assert.same({ "id", "v" }, batch.copied_names)
    assert.is_nil(batch.y)
  end)

  it("keeps the first line of a file without a header, even if it is empty", function()
    local path = scratch.folder():write("bare.csv", ",\n2.5,red\n")
    assert.equal(2, all(path, { like = like }, { every_line = true })[1]:size())
  end)

  it("gives each row of a pipe without waiting for the next", function()
    local texts = parsed.text("t,y\nx,a\n", { text = "t", target = "y" })
    for first, case in pairs { ["v,c\\r\\n1,red\\r"] = { like, "\\n2,blue" }, ["1.5,red\\n"] = { like, "2,blue\\n" },
      ["hello, you\\n"] = { texts, "\\n" } } do
      local go = scratch.folder():path("go")
      -- The writer gives up after five seconds, and then both rows arrive in one batch.
      local pipe = io.popen(("printf '%s'; for _ in $(seq 500); do [ -e %s ] && break; sleep 0.01; done; printf '%s'")
        :format(first, scratch.quote(go), case[2]))
      local next_batch = assert(read.stream(pipe, { like = case[1] }, { every_line = true }))
      assert.equal(1, next_batch():size())
      scratch.write(go, "")
      assert.equal(1, next_batch():size())
      assert.is_nil(next_batch())
      assert.is_true(pipe:close())
    end
  end)

  it("starts at any mark of a survey", function()
    local lines = { "v\tc\ty" }
    for row = 1, 3000 do
      lines[row + 1] = ('%d\t"é%s\n%d"\tc%d'):format(row, ("x"):rep(40), row % 2, row // 1000)
    end
    for _, saving in ipairs { "no final line feed", "a byte-order mark", "CRLF", "CR", "UTF-16LE", "gzip" } do
      local path = scratch.folder():write("long.tsv", parsed.savings[saving](table.concat(lines, "\n")))
      local survey, model = assert(read.survey(path, { target = "y", keep = "v", rows = 500 })), {}
      assert.same({ 3000, 4, 5 }, { survey.rows, #survey.schema.classes, #survey.marks }, saving)
      require("pacile.data.schema").attach(model, survey.schema)
      for _, mark in ipairs(survey.marks) do
        local rest = pacile.data.concat(all(path, { like = model }, { from = mark }))
        assert.same({ mark.row + 1, 3000 - mark.row, 2 * mark.row + 2 }, { rest.x:get(1, 1), rest:size(), mark.line })
      end
    end
  end)
end)
