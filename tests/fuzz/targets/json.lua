return require("tests.fuzz.reader").target {
  {},
  { format = "jsonl" },
  { format = "jsonl", target = "verdict" },
  { format = "json", target = "y" },
  { format = "json", target = "y", groups = "id", text = "t" },
  { format = "json", target = "y", sequence = "id" },
  { format = "json", tags = "t", ignore = "o" },
  { format = "json", quantity = "v.1", time = "id" },
  { format = "jsonl", labels = { "retry" }, time = "at", skip = 1 },
}
