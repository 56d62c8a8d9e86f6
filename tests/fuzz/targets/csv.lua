return require("tests.fuzz.reader").target {
  { format = "csv" },
  {},
  { format = "tsv", labels = 1 },
  { format = "csv", labels = -2 },
  { format = "csv", target = -1 },
  { format = "csv", tags = -1 },
  { format = "csv", target = "y", keep = 1, missing = { "0", "" } },
  { format = "csv", separator = ";", decimal = ",", ignore = 1 },
  { format = "csv", separator = "space", header = false, categorical = 1 },
  { format = "csv", separator = ",", decimal = ",", header = true, skip = 1 },
  { tags = 1, tag_separator = "space" },
}
