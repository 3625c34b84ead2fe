#include "studies/measurement.hpp"

#include <cmath>

#include "base/text_file.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {
namespace {

std::vector<Measurement> table_rows(const std::string& bytes) {
  return parse_measurements(decode_text(bytes), "t.csv").rows;
}

std::string table_error(const std::string& bytes) {
  try {
    table_rows(bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("a table gives the same rows however a spreadsheet saved it") {
  const std::string clean =
      "config,experiment,mode,size,depth,set,phase,statistic,value,unit,tolerance,use,source\n"
      "tavor,SYNC_TPT,,32KiB,8,,execute,p99,1209.5,us,2.5%,check,lab\n"
      "arbel,nfs_read,fmr,1MiB,,link.rate=16Gbit/s bus.lanes=4,,mean,1473,MiB/s,,fit,\n";
  const std::string header =
      "config;experiment;mode;size;depth;set;phase;statistic;value;unit;tolerance;use;source";
  const std::string second = "arbel;nfs_read;fmr;1MiB;;link.rate=16Gbit/s bus.lanes=4;;;";
  const std::vector<std::string> saved{
      clean,
      "\xEF\xBB\xBF" + header +
          "\r\ntavor;SYNC_TPT;;32KiB;8;;execute;p99;1209,5;\xC2\xB5s;2,5%;check;lab\r\n" + second +
          "1473;MiB/s\r\n",
      "sep=;\nLatencies, week 12;;\n;;;\n" + header +
          "\n\ntavor;SYNC_TPT;;32 KiB;8,0;;execute;p99;1.209,50;\xB5s;0,025;check;lab\n;;;;\n" + header +
          "\n# a remark\n" + second + "1.473;MiB/s;;;;;",
      "UNIT\tNotes\tValue\tExperiment\tConfig\tSize\tDepth\tPhase\tStatistic\tTolerance\tUse\tSource\tMode\tS"
      "et\n"
      "US\t\"two\nlines\"\t\"1,209.5\"\t sync_tpt \tTAVOR\t32KIB\t8\tExecute\tP99\t2.5 %\tCHECK\tlab\n"
      "mib/s\t\t1\xC2\xA0"
      "473\tNFS_READ\tArbel\t1mib\t\t\t\t\t\t\tFMR\tlink.rate = 16 Gbit/s  bus.lanes=4",
  };
  for (const std::string& bytes : saved) {
    INFO(bytes);
    CHECK(measurements_csv(table_rows(bytes)) == clean);
  }
}

TEST_CASE("a number that could mean two things is read by the table's other numbers, or refused") {
  const std::string start = "experiment,value,unit\nNOP,\"1,209\",us\n";
  CHECK(table_rows(start + "NOP,5.44,us").front().value == 1209);
  CHECK(table_rows(start + "NOP,\"5,44\",us").front().value == 1.209);
  CHECK(table_error(start).find("t.csv:2: '1,209' could be '1209' or '1.209'") == 0);
  CHECK(table_rows("experiment;value;unit\nNOP;1,209;us").front().value == 1.209);
}

TEST_CASE("a bad table is refused with its line and cause") {
  const std::string header = "experiment,value,unit,size,depth,mode,phase,statistic,tolerance,use,set\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the table is empty"},
      {header, "t.csv:1: the table has a header and no rows"},
      {"a,b\n1,2\n", "no header row"},
      {"experiment,value\nNOP,1\n", "t.csv:1: the header has no unit column"},
      {"experiment,value,unit,Value\n", "two columns are named value"},
      {"experiment,value,unit\nNOP,5,44,us\n", "t.csv:2: the row has 4 cells"},
      {header + "\nSYNC_TTP,1,us\n", "t.csv:3: unknown experiment"},
      {header + "NOP,,us\n", "the row has no value"},
      {header + "NOP,nan,us\n", "a number from 0"},
      {header + "NOP,-1,us\n", "a number from 0"},
      {header + "NOP,1 2,us\n", "a number from 0"},
      {header + "NOP,\"1,us\n", "none closes it"},
      {header + "write_bw,0,MB/s\n", "a number above 0"},
      {header + "write_bw,1,us\n", "as the unit of write_bw"},
      {header + "write_bw,1,Gb/s\n", "bits or bytes"},
      {header + "NOP,1,cy\n", "as the unit of NOP"},
      {header + "write_lat,1,us,1GiB\n", "a size from 1B to 256MiB"},
      {header + "write_lat,1,us,32\n", "with its unit"},
      {header + "NOP,1,us,,1025\n", "at most 1024"},
      {header + "INIT_HCA,1,us,,4\n", "takes no depth"},
      {header + "nfs_read,1,MB/s\n", "needs a mode"},
      {header + "NOP,1,us,,,fmr\n", "takes no mode"},
      {header + "fmr_map,1,us,,,,execute\n", "has no phases"},
      {header + "write_bw,1,MB/s,,,,,p99\n", "only a mean"},
      {header + "NOP,1,us,,,,,,15\n", "such as 5%"},
      {header + "NOP,1,us,,,,,,,chek\n", "unknown use"},
      {header + "NOP,1,us,,,,,,,,fast\n", "KEY=VALUE"},
  };
  for (const auto& [bytes, cause] : cases) {
    INFO(bytes << " gives " << table_error(bytes));
    CHECK(table_error(bytes).find(cause) != std::string::npos);
  }
}

TEST_CASE("a row that starts with # is data only if it is valid as it stands") {
  const auto lines_read = [](const std::string& text) {
    std::vector<std::uint64_t> lines;
    for (const Measurement& row : table_rows(text)) lines.push_back(row.where.line);
    return lines;
  };
  using Lines = std::vector<std::uint64_t>;
  CHECK(lines_read("source,experiment,value,unit\n#1 lab,NOP,500,us\n# a, \"remark\nlab 3,NOP,14,us\n") ==
        Lines{2, 4});
  CHECK(lines_read("#,experiment,value,unit\n#1,NOP,1,us\n") == Lines{2});
  CHECK(lines_read("# old,experiment,value,unit\nexperiment,value,unit\n#NOP,1,us\nNOP,1,us\n") == Lines{4});
  CHECK(lines_read("config,experiment,value,unit\n#tavor,NOP,1,us\n#,NOP,1,us\n#N/A,NOP,1,us\n") == Lines{4});
  CHECK(lines_read("set,experiment,value,unit\n#link.latency=1us,NOP,1,us\n,NOP,1,us\n") == Lines{3});
  CHECK_THAT(
      parse_measurements("source,experiment,value,unit\n#1,NPO,1,us\n2,NOP,1,us\n", "t").warnings.at(0),
      ContainsSubstring("t:2: taken as a comment"));
}

TEST_CASE("thousands marks, a row of units and NA give the rows of the clean table") {
  const std::string clean = measurements_csv(table_rows(
      "experiment,size,depth,value,unit,tolerance\nwrite_bw,4KiB,1024,1209.5,MB/s,5%\nwrite_bw,,,7,MB/s,\n"));
  for (const std::string saved : {
           "experiment,size,depth,value,unit,tolerance\nwrite_bw,\"4,096 "
           "B\",\"1,024\",\"1,209.5\",MB/s,5%\nwrite_bw,NA,n/a,7,MB/s,#N/A\n",
           "experiment;size;depth;value;unit;tolerance\nwrite_bw;4.096B;1.024;1.209,5;MB/"
           "s;5%\nwrite_bw;-;NULL;7;MB/s;NaN\n",
           "experiment,size,depth,value,tolerance\n,KiB,-,[MB/"
           "s],%\nwrite_bw,4,1024,1'209.5,5\nwrite_bw,,,7\n",
           "experiment,size,depth,value,unit,tolerance\n(name),(B),,,,\nwrite_bw,4096,1024,1209.5,MB/"
           "s,5%\nwrite_bw,,,7,MB/s\n",
       }) {
    INFO(saved);
    CHECK(measurements_csv(table_rows(saved)) == clean);
  }
  CHECK_THAT(table_error("experiment,value,unit\nNOP,NA,us\n"), ContainsSubstring("t.csv:2: found 'NA'"));
  CHECK_THAT(table_error("experiment,value,unit,source\nNOP,1,us,\"a\nb\"\nNOP,x,us\n"),
             ContainsSubstring("t.csv:4:"));
}

TEST_CASE("a misspelt column is named in a warning") {
  const MeasurementTable table =
      parse_measurements("experiment,sise,value,unit\nwrite_lat,4KiB,1,us\n", "t.csv");
  CHECK(table.warnings == std::vector<std::string>{"t.csv:1: columns that are not read: 'sise'"});
}

TEST_CASE("a source that looks like a formula is written as text, and read back as it was") {
  std::vector<Measurement> rows = table_rows("experiment,value,unit\nNOP,1,us\n");
  rows.front().source = "=SUM(A1;\"x\")";
  CHECK(measurements_csv(rows).find("\"'=SUM") != std::string::npos);
  CHECK(table_rows(measurements_csv(rows)).front().source == rows.front().source);
}

TEST_CASE("an error is relative, and finite even where no time at all is expected") {
  const std::vector<Measurement> rows = table_rows("experiment,value,unit\nNOP,20,us\nNOP,0,us\n");
  CHECK(rows[0].error_of(15) == -0.25);
  CHECK(rows[1].error_of(0) == 0);
  CHECK(std::round(rows[1].error_of(0.002)) == 2);
}

}  // namespace
}  // namespace hcasim::test
