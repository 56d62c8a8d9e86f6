local parsed = require "tests.support.parsed"

local parse, rows, refuses, warns = parsed.text, parsed.rows, parsed.refuses, parsed.warns

describe("LIBSVM", function()
  for saving, save in pairs(parsed.savings) do
    it("keeps rows without labels or features with " .. saving, function()
      local data = parse(save("# made by hand\n1,3 3:-2\t1:1.5 # note: a, b\n 2:4e-1\n1:7\n2\n"))
      assert.same({ { 1.5, 0, -2 }, { 0, 0.4, 0 }, { 7, 0, 0 }, { 0, 0, 0 } }, rows(data.x))
      assert.same({ { 1, 0, 1 }, { 0, 0, 0 }, { 0, 0, 0 }, { 0, 1, 0 } }, rows(data.y))
      assert.same({ "1", "2", "3" }, data.label_names)
      assert.is_true(data.x:is_sparse())
    end)
  end

  it("takes the sizes from a first line, with indices from 0", function()
    local data = parse("2 4 3\n1 1:5\n 2:6\n")
    assert.same({ { 0, 5, 0, 0 }, { 0, 0, 6, 0 } }, rows(data.x))
    assert.same({ { 0, 1, 0 }, { 0, 0, 0 } }, rows(data.y))
    assert.equal(2, parse("2 4 3\n \n1 1:5\n"):size())
    warns("line 2: lines of one space", parse("1 1:5\n \n"))
    refuses("declares 3 rows, but there are 1", "3 4 3\n1 1:5\n")
    refuses("line 2: the index 4 is above", "1 4 3\n1 4:5\n")
    refuses('line 2: the label "3" is not one of the 3', "1 4 3\n3 1:5\n")
  end)

  it("reads classes, missing values and qid", function()
    local data = parse("+1 qid:3 1:nan\n-1 qid:3 2:1\n", { target = "labels" })
    assert.same({ { "-1", "1" }, { 2, 1 } }, { data.class_names, data.y:column(1) })
    assert.same({ { "?", 0 }, { 0, 1 } }, rows(data.x))
    assert.same({ "3", "3" }, data.groups)
  end)

  it("names the line of each fault", function()
    for row, fragment in pairs {
      ["1 1:1 1:2"] = "the index 1 occurs twice",
      ["1 1:x"] = 'feature 1 is "x"',
      ["1 1:"] = 'feature 1 is ""',
      ["1 1:inf"] = 'feature 1 is "inf"',
      ["1 1:1 2"] = "expected index:value",
      ["1 -1:1"] = "expected index:value",
    } do
      refuses("line 2: " .. fragment, "0 1:1\n" .. row)
    end
    refuses("does not apply", "0 1:1\n", { labels = 2 })
  end)

  it("says what it leaves out to be like another file", function()
    local data = parse("1,7 1:1 9:2\n", { like = parse("1,2 1:1 2:1\n") })
    assert.same({ { { 1, 0 } }, { { 1, 0 } } }, { rows(data.x), rows(data.y) })
    warns("the index 9", data)
    warns('"7" is not among the expected labels', data)
  end)
end)
