#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/traces/reading.hpp"

namespace hcasim::test {
namespace {

/// A table of the fixtures' three I/Os, with these cells for their times.
std::string table_with_times(const std::string& header, const std::vector<std::string>& times) {
  return fmt::format("{};op;size\n{};r;4096\n{};w;8192\n{};r;512\n", header, times.at(0), times.at(1),
                     times.at(2));
}

}  // namespace

TEST_CASE("CSV columns are found by their usual names, with their units") {
  const std::string text = GENERATE("timestamp_us\trw\tsectors\n0\tRA\t8\n1000000\tWS\t16\n3000000\tR\t1\n",
                                    "sep=;\nExport of 3 rows\n\"Time [s]\";Type;Size "
                                    "(KiB);;\n0,5;Read;4;;\n1,5;Write;8;;\n3,5;Read;0,5;;\nTotal;;12,5\n",
                                    ",ts,is_write,bytes\n0,1700000000000,False,\"4,096\"\n1,1700000001000,"
                                    "True,8192.0\n2,1700000003000,False,512\n",
                                    "\ttime_s\top\tsize\n0\t0\tr\t4096\n1\t1\tw\t8192\n2\t3\tr\t512\n",
                                    "# time_s op size\n0 r 4k\n1 w 8k\n3 r 512\n",
                                    "time,op,len\n2024-02-29T23:59:59Z,get,4096\n2024-03-01 "
                                    "01:00:00+01:00,put,8192\n2024-03-01 00:00:02,get,512\n");
  INFO(text);
  const TraceSummary summary = summary_of_text(text);
  CHECK(summary.format == "csv");
  check_fixture_totals(summary);
}

TEST_CASE("--columns maps other names, or numbers, and gives units") {
  const std::string rows = "0,8,in\n1000,16,out\n3000,1,in\n";
  CHECK_THAT(error_of_text("when,amount,way\n" + rows),
             ContainsSubstring("size=NAME (the columns are 'when', 'amount', 'way')"));
  check_fixture_totals(summary_of_text(
      "when,amount,way\n" + rows, {.columns = "time=when:ms,size=amount:sectors,op=way,read=in,write=out"}));
  check_fixture_totals(summary_of_text(rows, {.columns = "time=1:ms,size=2:sectors,op=3,read=in,write=out"}));
  CHECK_THAT(error_of_text(rows, {.columns = "sise=2"}), ContainsSubstring("did you mean 'size'"));
}

TEST_CASE("what a table leaves open is never guessed in silence") {
  const std::string rows = fixture_text("tencent");
  CHECK(summary_of_text("Timestamp,Offset,Size,IOType,VolumeID\n" + rows).format == "tencent");
  CHECK_THAT(error_of_text("time,offset,size,type,disk\n" + rows),
             ContainsSubstring("'0' could mean either"));
  CHECK_THAT(summary_of_text("time,op,size\n1,r,1\n").warnings.at(0), ContainsSubstring("no unit"));
  CHECK_THAT(error_of_text("time_s;op;size\n10,5;r;1\n1.200;r;1\n"), ContainsSubstring("decimal mark"));
  CHECK_THAT(error_of_text("op;size_kib\nr;1,5\nr;1.500\n"),
             ContainsSubstring("trace:3") && ContainsSubstring("decimal mark"));
  CHECK_THAT(summary_of_text("op;size_kib\nr;1.500\n").warnings.at(0), ContainsSubstring("decimal point"));
  CHECK_THAT(summary_of_text("size,op,count\n512,r,1500\n").warnings.at(0), ContainsSubstring("'count'"));
  CHECK_THAT(error_of_text("time_s,op,size\n1,r,4,096\n"), ContainsSubstring("3 fields"));
  CHECK_THAT(error_of_text("time_s,op,size\n1,r,1\n#N/A,r,1\n"), ContainsSubstring("trace:3: found '#N/A'"));
}

TEST_CASE("a column of dates gives times their day, whatever it is called") {
  const TraceSummary summary =
      summary_of_text("Logged on,time,op,size\n2024-03-05,09:00:00,r,512\n2024-03-07,09:00:01,w,512\n");
  CHECK(summary.span == Time::from_seconds(2 * 86'400 + 1));
  CHECK_THAT(summary.warnings.at(0), ContainsSubstring("day is read from column 1"));
}

TEST_CASE("a last row with a time that cannot be read is damage, and no trailer") {
  CHECK_THAT(error_of_text("time,op,size\n09:00:00,GET,512\nnoon,PUT,512\n"),
             ContainsSubstring("trace:3: found 'noon'"));
}

TEST_CASE("a time that a spreadsheet has cut to minutes and seconds is refused as that") {
  CHECK_THAT(error_of_text("time,op,size\n59:58.5,r,512\n"), ContainsSubstring("a time with its hours"));
}

TEST_CASE("the block-trace collections are read as a spreadsheet saves their numbers") {
  const auto [format, text] = GENERATE(table<std::string, std::string>({
      {"msr",
       "\"130,000,000,000,000,001\",web,0,Read,\"8,192\",\"4,096\",\"1,200\"\n"
       "1.30000000010000001E+17,web,1,Write,0,\"8,192\",300\n130000000030000001,web,0,Read,1e+05,512,90\n"},
      {"alibaba",
       "7;R;0;4.096;1.600.000.000.000.001\n9;W;4.096;8.192;1.600.000.001.000.001\n"
       "7;R;8.000;512;1.600.000.003.000.001\n"},
      {"tencent",
       "1\u00A0540\u00A0000\u00A0000;100;8;0;31\n1540000001,0;200,0;16,0;1,0;32,0\n1.540000003E+09;300;1;0;"
       "31\n"},
      {"spc", "0;1.000;4.096;R;999,5\n1;200;8.192;w;1.000,5\n0;300;512;r;1.002,5\n"},
      {"disksim", "\"10.5\"\t0\t100\t8\t1\n\"1,010.5\"\t1\t\"2,000\"\t16\t0\n\"3,010.5\"\t0\t300\t1\t1\n"},
  }));
  INFO(text);
  const TraceSummary summary = summary_of_text(text);
  CHECK(summary.format == format);
  check_fixture_totals(summary);
}

TEST_CASE("a whole number that has a fraction, or has lost digits, is refused") {
  CHECK_THAT(error_of_text("1.28166E+17,web,0,Read,0,512,9\n"), ContainsSubstring("found '1.28166E+17'"));
  CHECK_THAT(error_of_text("7,R,0,4.096,1600000000000001\n"), ContainsSubstring("found '4.096'"));
  CHECK_THAT(error_of_text("7,R,0,4.5E+00,1600000000000001\n"), ContainsSubstring("found '4.5E+00'"));
}

TEST_CASE("dates and times are read as spreadsheets write them") {
  const auto [header, times] = GENERATE(table<std::string, std::vector<std::string>>({
      {"time", {"2/29/2024 23:59:59", "3/1/2024", "3/1/2024 0:00:02"}},
      {"time", {"29/02/24 23:59:59", "01/03/24 00:00", "01/03/24 00:00:02"}},
      {"time", {"29.02.2024 23:59:59,5", "01.03.2024 00:00:00,5", "01.03.2024 00:00:02,5"}},
      {"time", {"Feb 29, 2024 11:59:59 PM", "Mar 1, 2024 12:00 AM", "1-Mar-24 12:00:02\u202Fa.m."}},
      {"time", {"3/5/2024 10:00:00", "3/5/2024 10:00:01", "3/5/2024 10:00:03"}},
      {"Time of Day", {"11:59:59 AM", "12:00:00 PM", "12:00:02 PM"}},
      {"date;time", {"2024-02-29;23:59:59", "2024-03-01;00:00:00", "2024-03-01;00:00:02"}},
      {"day;time", {"2024-02-29;23:59:59", "2024-03-01;00:00:00", "2024-03-01;00:00:02"}},
      {"time", {"29-02-24 23:59:59", "01-03-24 00:00:00", "01-03-24 00:00:02"}},
      {"date;time", {"45351;23:59:59", "45352;00:00:00", "45352;00:00:02"}},
      {"date", {"2024-02-29 23:59:59", "2024-03-01", "2024-03-01 00:00:02"}},
  }));
  INFO(times.at(0));
  const TraceSummary summary = summary_of_text(table_with_times(header, times));
  check_fixture_totals(summary);
  CHECK(summary.warnings.empty());
}

TEST_CASE("a date column counts beside a time column, or a warning says why not") {
  const std::string days = "date,time,op,size\n20240305,10:00:00,r,512\n20240308,12:00:00,r,512\n";
  CHECK(summary_of_text(days).span == Time::from_seconds(74 * 3600));
  CHECK_THAT(error_of_text(replaced(days, "20240308", "Friday")),
             ContainsSubstring("trace:3: found 'Friday'"));
  CHECK_THAT(summary_of_text(replaced(days, "20240305", "Tuesday")).warnings.at(0),
             ContainsSubstring("'Tuesday' is no date"));
  CHECK_THAT(summary_of_text("date,time_s,op,size\n2024-03-05,1,r,512\n").warnings.at(0),
             ContainsSubstring("'date' is not used"));
  CHECK_THAT(summary_of_text("wall_time,op,size\n1,r,512\n").warnings.at(0),
             ContainsSubstring("--columns time=NAME"));
}

TEST_CASE("where day and month are open and it matters, a warning names the option that settles it") {
  const std::string text = "time,op,size\n3/5/2024 10:00:00,r,512\n4/5/2024 10:00:00,r,512\n";
  constexpr Time day = Time::from_seconds(86'400);
  const TraceSummary guessed = summary_of_text(text);
  CHECK(guessed.span == day);
  CHECK_THAT(guessed.warnings.at(0), ContainsSubstring("'4/5/2024'") && ContainsSubstring("dates=mdy"));
  const TraceSummary told = summary_of_text(text, {.columns = "dates=mdy"});
  CHECK((told.span == day * 31 && told.warnings.empty()));
  const TraceSummary settled = summary_of_text(text + "4/13/2024 10:00:00,r,512\n");
  CHECK((settled.span == day * 39 && settled.warnings.empty()));
}

TEST_CASE("a column's other numbers tell a thousands mark from a decimal one") {
  const auto [header, times] = GENERATE(table<std::string, std::vector<std::string>>({
      {"time_us", {"1.000", "1.001.000", "3.001.000"}},
      {"time_us", {"1,000", "1,001,000", "3,001,000"}},
      {"time_ms", {"500,5", "1.500,5", "3.500,5"}},
      {"time_ms", {"500.5", "1'500.5", "3'500.5"}},
      {"time_ms", {"500,5", "1\u00A0500,5", "3 500,5"}},
      {"time_s", {"1,000", "2,000", "4,0"}},
  }));
  INFO(times.at(1));
  const TraceSummary summary = summary_of_text(table_with_times(header, times));
  check_fixture_totals(summary);
  CHECK(summary.warnings.empty());
}

TEST_CASE("a mark that nothing explains gets a warning") {
  const TraceSummary summary = summary_of_text("time_ms,op,size\n0,r,512\n\"3,000\",r,512\n");
  CHECK(summary.span == Time::from_seconds(3));
  CHECK_THAT(summary.warnings.at(0), ContainsSubstring("trace:3") && ContainsSubstring("grouping thousands"));
}

TEST_CASE("a table may have a row of units, missing values, other operations and line breaks in quotes") {
  const std::string text = GENERATE(
      "time,op,size\nms,,KiB\n0,r,4\n1000,w,8\n3000,r,0.5\n",
      "time,op,size\n[s],-,(bytes)\n0,r,4096\n1,w,8192\n3,r,512\n",
      "time_s,op,size\n-,,-\n0,r,4096\n1,w,8192\n3,r,512\n",
      "time_s,op,size,latency_us,buffer\n0,r,4096,NA,NULL\n1,w,8192,#N/A,-\n3,r,512,12,0x1000\n",
      "time_s,op,size\n0,ReadFile,4096\n0,CreateFile,\n1,WriteFile,8192\n2,WZ,65536\n3,ReadFile,512\n",
      "\"Time\r\n(s)\",op,size,note\r\n0,r,4096,\"one\r\n\r\n# "
      "1,w,5,\"\"two\"\"\"\r\n1,w,8192,x\r\n3,r,512,\"a\nb\"",
      "time_s,op,size,note\n0,r,4096,\"never closed\n1,w,8192,3.5\" disk\n3,r,512,\"nor this\n");
  INFO(text);
  const TraceSummary summary = summary_of_text(text);
  check_fixture_totals(summary);
  CHECK(summary.warnings.empty());
}

TEST_CASE("lines are still counted after a quoted line break") {
  CHECK_THAT(error_of_text("op,size,note\nr,1,\"a\nb\nc\"\nr,x,d\n"),
             ContainsSubstring("trace:5: found 'x'"));
}

TEST_CASE("KB means the same in a cell as in a header") {
  const TraceSummary in_cell = summary_of_text("op,size\nr,4KB\n");
  const TraceSummary in_header = summary_of_text("op,size_KB\nr,4\n");
  CHECK((in_cell.bytes() == 4096 && in_header.bytes() == 4096));
  CHECK_THAT(in_cell.warnings.at(0), ContainsSubstring("taken as 1024 bytes"));
  CHECK(in_cell.warnings == in_header.warnings);
}

TEST_CASE("a row that starts with # is data only if it is valid with it") {
  const TraceSummary ids =
      summary_of_text("id,time_s,op,size\n#1,0,r,4096\n# a, b, c, d\n\"#2\",1,w,8192\n3,3,r,512\n");
  check_fixture_totals(ids);
  CHECK_THAT(ids.warnings.at(0), ContainsSubstring("rows that start with #"));
  const TraceSummary times =
      summary_of_text("time_s,op,size\n0,r,4096\n1,w,8192\n#2,w,99\n# 2,w,99\n3,r,512\n");
  check_fixture_totals(times);
  CHECK(times.skipped.at("rows that are commented out") == 2);
}

TEST_CASE("sizes that look like the other unit get a warning, which an option ends") {
  const std::string bytes = "59.294 0 30273069056 65536 1\n120.328 0 40610426880 4096 0\n";
  CHECK_THAT(summary_of_text(bytes).warnings.at(0),
             ContainsSubstring("look like bytes") && ContainsSubstring("--sector-size 1B"));
  const TraceSummary told = summary_of_text(bytes, {.sector_size = 1});
  CHECK((told.bytes() == 65536 + 4096 && told.warnings.empty()));
  CHECK_THAT(summary_of_text("1538323200,0,4096,0,1\n").warnings.at(0), ContainsSubstring("look like bytes"));

  const std::string sectors = "op,size\nr,8\nw,16\n";
  CHECK_THAT(summary_of_text(sectors).warnings.at(0), ContainsSubstring("size=2:sectors"));
  CHECK(summary_of_text(sectors, {.columns = "size=2:bytes"}).warnings.empty());
  CHECK(summary_of_text(sectors, {.columns = "size=2:sectors", .sector_size = 4096}).bytes() == 24 * 4096);
  CHECK_THAT(summary_of_text("0,100,8,r,0.5\n").warnings.at(0), ContainsSubstring("look like sectors"));
  CHECK_THAT(error_of_text(fixture_text("msr"), {.sector_size = 4096}),
             ContainsSubstring("fixed unit of size"));
  CHECK_THAT(summary_of_text("10 0 0 8 1\n25 0 8 8 1\n").warnings.at(0), ContainsSubstring("--time-unit"));
}

TEST_CASE("a tool's table is known without its header, and keeps names that hold blanks") {
  for (const std::string format : {"biosnoop", "nfsslower", "nfsslower-csv"}) {
    const std::string text = fixture_text(format);
    const TraceSummary summary = summary_of_text(text.substr(text.find('\n', text.find("PID")) + 1));
    INFO(format);
    check_fixture_totals(summary);
  }
  CHECK(summary_of_text(fixture_text("biosnoop"), {.processes = {"Web Content 2"}}).bytes() == 4096);
  CHECK(summary_of_text(fixture_text("biosnoop"), {.devices = {"sdb"}}).bytes() == 8192);
  CHECK(summary_of_text(fixture_text("nfsslower"), {.devices = {"my data"}}).bytes() == 4608);
  CHECK_THAT(summary_of_text(replaced(fixture_text("nfsslower"), "...", " that are slower than 10 ms..."))
                 .warnings.at(0),
             ContainsSubstring("only slow operations"));
}

TEST_CASE("Darshan's I/Os count once, at the lowest layer that the file has") {
  const std::string text = fixture_text("darshan-dxt");
  CHECK(summary_of_text(text).skipped.at("I/Os of a higher layer, which are counted at the lowest") == 1);
  check_fixture_totals(summary_of_text(text, {.columns = "op=Wt/Rd,size=Length,time=Start(s)"}));
  CHECK(summary_of_text(text.substr(text.find("# DXT_MPIIO"))).bytes() == 8192);
}

TEST_CASE("fio's logs of several jobs are merged, but not two kinds of log, nor averages") {
  const Scratch scratch;
  for (const std::string name : {"a_clat.1.log", "a_clat.2.log"})
    scratch.write(name, fixture_text("fio-log"));
  CHECK(summarize_trace({.path = scratch.path("")}).ios() == 6);
  scratch.write("a_lat.1.log", fixture_text("fio-log"));
  CHECK_THAT(error_of({.path = scratch.path("")}), ContainsSubstring("hold the same I/Os"));
  CHECK_THAT(error_of_text("500, 4623, 1, 0, 0\n1000, 4701, 1, 0, 0\n"),
             ContainsSubstring("no I/Os in this fio-log"));
}

TEST_CASE("an iolog is known without its first line, and a second run follows the first") {
  for (const std::string format : {"fio-iolog2", "fio-iolog3"}) {
    const std::string text = fixture_text(format);
    const TraceSummary summary = summary_of_text(text.substr(text.find('\n') + 1));
    CHECK(summary.format == format);
    check_fixture_totals(summary);
  }
  const TraceSummary twice = summary_of_text(fixture_text("fio-iolog3") + fixture_text("fio-iolog3"));
  CHECK(twice.span == Time::from_us(3'000'090 + 3'000'000));
  CHECK_THAT(twice.warnings.at(0), ContainsSubstring("trace:9: another run"));
}

}  // namespace hcasim::test
