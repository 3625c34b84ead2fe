#include "base/csv.hpp"

#include "tests/support/catch.hpp"

namespace hcasim::test {
namespace {

using Cells = std::vector<std::string>;

Cells cell_texts(std::string_view text, char separator = ',') {
  CsvSplitter splitter;
  Cells texts;
  for (const CsvCell& cell : splitter.take_record(text, separator).cells) texts.push_back(cell.text);
  return texts;
}

}  // namespace

TEST_CASE("quotes hold separators, quotes and line breaks") {
  CHECK(cell_texts(" a , \"b,\"\"c\"\"\r\nd\" ,,\"\",\nnext") == Cells{"a", "b,\"c\"\r\nd", "", "", ""});
  CHECK(cell_texts("\t1,5\t\t\"x\"", '\t') == Cells{"", "1,5", "", "x"});
  CHECK(cell_texts("\nnext") == Cells{""});
  CHECK(cell_texts("") == Cells{""});
}

TEST_CASE("a stray quote spoils no other cell") {
  CHECK(cell_texts("3.5\" disk,\"fast\" path,=\"007\",\"z\"") ==
        Cells{"3.5\" disk", "\"fast\" path", "=\"007\"", "z"});
}

TEST_CASE("the quick split of a line gives the cells of its record") {
  const std::string line =
      GENERATE("", "a", " a , b,,", R"("a,b", "c" ,"")", R"(1,"say ""x""",2)", R"(3.5" disk,"z")");
  CsvSplitter splitter;
  std::vector<std::string_view> cells{"left over"};
  splitter.split_line(line, ',', cells);
  CHECK(Cells(cells.begin(), cells.end()) == cell_texts(line));
}

TEST_CASE("records and cells tell which bytes they came from") {
  std::string_view text = "a; \"b\nc\" \r\n\rd;\"e";
  CsvSplitter splitter;
  const CsvRecord first = splitter.take_record(text, ';');
  CHECK(std::string(first.source) == "a; \"b\nc\" \r\n");
  CHECK(std::string(first.cells.at(1).source) == " \"b\nc\" ");
  CHECK(!first.unclosed);
  CHECK(std::string(splitter.take_record(text, ';').source) == "\r");
  CHECK(splitter.take_record(text, ';').unclosed);
  CHECK(text.empty());
}

}  // namespace hcasim::test
