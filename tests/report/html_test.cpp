#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/html/colours.hpp"
#include "report/html/reports.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim {
namespace {

const std::string hostile =
    R"(</script></title></pre>"><img src=x><script>document.body.remove()</script>&amp;)";
const std::string hostile_as_text =
    "&lt;/script&gt;&lt;/title&gt;&lt;/pre&gt;\"&gt;&lt;img src=x&gt;&lt;script&gt;document.body.remove()"
    "&lt;/script&gt;&amp;amp;";

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The page without its own scripts and style sheet.
std::string main_of(const std::string& page) {
  const std::size_t begin = page.find("<main>");
  return page.substr(begin, page.find("</main>") - begin);
}

std::vector<nlohmann::json> charts_of(const std::string& page) {
  constexpr std::string_view opening = "data-chart=\"";
  constexpr std::string_view quote = "&quot;";
  std::vector<nlohmann::json> charts;
  for (std::size_t at = page.find(opening); at != std::string::npos; at = page.find(opening, at)) {
    at += opening.size();
    std::string text = page.substr(at, page.find('"', at) - at);
    for (std::size_t i = text.find(quote); i != std::string::npos; i = text.find(quote, i))
      text.replace(i, quote.size(), "\"");
    charts.push_back(nlohmann::json::parse(text));
  }
  return charts;
}

Comparison compared(const std::string& modes, const std::vector<std::string>& configs = {"tavor"}) {
  Comparison comparison = plan_comparison(
      {.configs = configs, .modes = parse_mode_variants(modes, {}), .overrides = {{"workload.ios=50", {}}}});
  comparison.results = run_jobs(comparison.jobs, 1);
  return comparison;
}

std::string page_for(const Comparison& comparison, const std::string& command = "hcasim compare") {
  const std::vector<Verdict> verdicts = judge(comparison);
  return comparison_page({.comparison = comparison, .verdicts = verdicts, .command = command});
}

/// fmr moves 100, 200, 300… MB/s along the first axis and the what-if 250, so fmr leads from the third value
/// on.
SweepResult made_up_sweep(std::size_t columns, std::size_t rows) {
  SweepResult sweep{.workload = "made up", .command = "hcasim sweep", .modes = {"fmr", "frwr"}};
  sweep.configs = {{"tavor", load_config({})}};
  for (const std::size_t count : {columns, rows}) {
    if (count == 0) continue;
    SweepAxis& axis = sweep.axes.emplace_back(
        SweepAxis{.key = sweep.axes.empty() ? "across" : "up", .dimension = Dimension::count});
    for (std::size_t i = 1; i <= count; ++i) {
      axis.values.push_back(std::to_string(10 * i));
      axis.numbers.push_back(10.0 * static_cast<double>(i));
    }
  }
  for (std::size_t x = 0; x < columns; ++x) {
    for (std::size_t y = 0; y < std::max<std::size_t>(rows, 1); ++y) {
      SweepPoint& point = sweep.points.emplace_back(
          SweepPoint{.at = {x, y}, .best = {x < 2 ? "frwr" : "fmr"}, .best_safe = {"fmr"}});
      point.at.resize(sweep.axes.size());
      point.results = {{.mode = "fmr", .throughput_mb_s = 100.0 * static_cast<double>(x + 1)},
                       {.mode = "frwr", .what_if = true, .throughput_mb_s = 250}};
    }
  }
  return sweep;
}

/// 2 ms predicted as 3 ms, and 800 Mbit/s predicted exactly.
CheckResult made_up_check() {
  const MeasurementTable table = parse_measurements(
      "config,experiment,size,value,unit,use\ntavor,SYNC_TPT,,2,ms,fit\ntavor,write_bw,4KiB,800,Mbit/"
      "s,check\n",
      "lab.csv");
  return {.table = table.name, .rows = judge_rows(table.rows, std::array{3.0, 800.0})};
}

/// What all.html has become once its scripts have run.
test::Finished open_in_browser(const test::Scratch& scratch) {
  return scratch.run(
      std::string(
          "HOME=$PWD timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run "
          "--disable-background-networking --disable-component-update --disable-sync --user-data-dir=profile "
          "--allow-file-access-from-files --enable-logging=stderr --window-size=1200,900 ") +
      (geteuid() == 0 ? "--no-sandbox" : "") + " --dump-dom \"file://$PWD/all.html\"");
}

TEST_CASE("a comparison's page opens with the verdict, charts the results and ends with the command") {
  const Comparison comparison = compared("reg_phys_mr,fmr");
  const std::string page = page_for(comparison, "hcasim compare --ios 50");
  std::size_t at = 0;
  for (const char* part :
       {"Recommended: fmr at", "Throughput and CPU", "Where the time goes", "Latency distributions",
        "Speed against exposure", "A few I/Os", "Assumptions", "hcasim compare --ios 50"}) {
    INFO(part);
    at = page.find(part, at);
    REQUIRE(at != std::string::npos);
  }
  const nlohmann::json throughput = charts_of(page).at(0);
  CHECK(throughput.at("axis").at("title") == "Throughput (MB/s)");
  CHECK(throughput.at("rows").at(1).at("values").at(0).get<double>() ==
        Approx(comparison.results[1].throughput_mb_s));
  CHECK((page == page_for(compared("reg_phys_mr,fmr"), "hcasim compare --ios 50")));
}

TEST_CASE("a what-if mode is marked wherever it is named") {
  const Comparison comparison = compared("mw,frwr");
  const Robustness robustness{.ranking = Ranking::throughput,
                              .draws = 10,
                              .spreads = {{"frwr", 800, 700, 790, 820}},
                              .orderings = {{"frwr", "mw", 10}}};
  const std::vector<ModeSensitivity> levers{{"frwr", {{"link.rate", "8Gbit/s", "16Gbit/s", 0.25}}}};
  const std::vector<Verdict> verdicts = judge(comparison);
  const std::string page = main_of(comparison_page({comparison, verdicts, &robustness, levers, ""}));
  CHECK_THAT(page, ContainsSubstring("700 to 820") && ContainsSubstring("+25.0%"));
  const std::string results = page.substr(0, page.find("<h2>Assumptions"));
  CHECK(occurrences(results, "frwr") > 10);
  CHECK(occurrences(results, "frwr") ==
        occurrences(results, "frwr (what-if)") + occurrences(results, "frwr is a what-if: "));
}

TEST_CASE("a mode keeps its colour in any company, and its variants differ from it") {
  html::ModeColours first;
  html::ModeColours second;
  second.of("mw");
  const std::uint32_t variant = second.of("fmr:fmr.max_remaps=1").rgb;
  CHECK(first.of("fmr").rgb == second.of("fmr").rgb);
  CHECK(variant != second.of("fmr").rgb);
  CHECK(variant != second.of("fmr:fmr.max_remaps=2").rgb);
  CHECK(variant == second.of("fmr:fmr.max_remaps=1").rgb);
}

TEST_CASE("a check's page plots predicted against measured in one unit, and names the worst miss") {
  const std::string page = check_page(made_up_check(), "hcasim check lab.csv");
  CHECK_THAT(main_of(page), ContainsSubstring("1 of 2 rows is outside tolerance") &&
                                ContainsSubstring("worst miss is +50.0%, for tavor: SYNC_TPT"));
  const auto only_point = [](const nlohmann::json& chart) {
    return chart.at("series").back().at("points").at(0);
  };
  const std::vector<nlohmann::json> charts = charts_of(page);
  CHECK(only_point(charts.at(0)).at("x") == 2000);
  CHECK(only_point(charts.at(0)).at("y") == 3000);
  CHECK(only_point(charts.at(1)).at("x") == 100);
}

TEST_CASE("a sweep's chart marks where the best mode changes, and leaves a gap for a failure") {
  SweepResult sweep = made_up_sweep(4, 0);
  sweep.points[3].results.pop_back();
  sweep.points[3].failures = {{"frwr", "it hung"}};
  const std::string page = sweep_page(sweep);
  const nlohmann::json chart = charts_of(page).at(0);
  CHECK(chart.at("marks") == nlohmann::json::array({25}));
  CHECK(chart.at("bands").at(2).at("stretches").at(0).at("text") == "frwr (what-if)");
  CHECK(chart.at("series").at(1).at("points").at(3).at("y").is_null());
  CHECK_THAT(main_of(page), ContainsSubstring("fmr from 30 to 40") && ContainsSubstring("it hung"));
}

TEST_CASE("a sweep of two parameters gets heat maps with an edge where the best mode changes") {
  const std::string page = main_of(sweep_page(made_up_sweep(5, 3)));
  CHECK_THAT(page, ContainsSubstring("Fastest: fmr at 9 of 15 points; frwr (what-if) at 6."));
  // Three rows each in the map of the fastest and in the two modes' maps of throughput.
  CHECK(occurrences(page, "west\"") == 9);
  CHECK(occurrences(page, "south\"") == 0);
}

TEST_CASE("a sweep in which everything failed still gets a page") {
  SweepResult sweep = made_up_sweep(2, GENERATE(0, 2));
  for (SweepPoint& point : sweep.points) point = {.at = point.at, .failures = {{"fmr", "it hung"}}};
  CHECK_THAT(main_of(sweep_page(sweep)),
             ContainsSubstring("no mode throughout") && ContainsSubstring("it hung"));
}

TEST_CASE("sample I/Os that lie far apart fill their chart") {
  Comparison comparison = compared("fmr");
  comparison.results[0].sample_ios = {{1e6, {100}}, {1e6 + 50, {100}}, {9e6, {100}}};
  const nlohmann::json rows = charts_of(page_for(comparison)).at(4).at("rows");
  CHECK(rows.at(1).at("values").at(0) == 50);
  CHECK(rows.at(2).at("values").at(0) == 150);
  CHECK(rows.at(2).at("text") == "after 8 s");
}

TEST_CASE("a page leads with latency at recorded times, and before that with the I/Os that failed") {
  Comparison comparison = compared("fmr,mw");
  comparison.configs[0].config.set("workload.pace", "recorded", {});
  comparison.results[1].failed_ios = 3;
  comparison.results[1].failure_cause = "host.memory is full";
  const std::string page = page_for(comparison);
  CHECK(charts_of(page).at(0).at("axis").at("title").get<std::string>().starts_with("Mean latency"));
  CHECK_THAT(main_of(page),
             ContainsSubstring("bad\"><p>Under mw, 3 of 50 I/Os failed: host.memory is full.") &&
                 ContainsSubstring("MTT misses per I/O"));
}

TEST_CASE("in a browser every point of the exposure chart is named, and no name covers another or a point") {
  const test::Scratch scratch;
  REQUIRE(scratch.run("command -v chromium").status == 0);
  const std::string modes =
      "reg_phys_mr,reg_direct,fmr,fmr_hw2sw,fmr_pool,frwr,all_physical,mw,mw_async,mw_prebound,bounce";
  scratch.write("all.html", page_for(compared(modes)) + R"(<script>
    const labels = Object.values(Chart.instances).find((chart) => chart.pointLabels).pointLabels;
    const boxes = labels.flatMap((label) => [label.box, label.group.box]);
    const covered = labels.filter(({box}) => boxes.some((other) => other !== box && overlap(box, other)));
    document.body.textContent = `${labels.flatMap((label) => label.lines).length} named, ${covered.length} covered`;
  </script>)");
  CHECK_THAT(open_in_browser(scratch).out, ContainsSubstring("<body>11 named, 0 covered"));
}

TEST_CASE("bytes that are not text are replaced") {
  CHECK(html::Markup(std::string("caf\xe9\0é", 7)).source() == "caf\uFFFD\uFFFDé");
}

TEST_CASE("in a browser every chart is drawn and hostile names stay text") {
  const test::Scratch scratch;
  REQUIRE(scratch.run("command -v chromium").status == 0);
  Comparison comparison = compared("fmr_pool,frwr", {"tavor", "arbel"});
  comparison.workload_name = comparison.configs[0].name = hostile;
  comparison.results[0].config = comparison.results[1].config = hostile;
  CheckResult check = made_up_check();
  check.table = check.rows[0].measurement.config = check.rows[0].measurement.source = hostile;
  SweepResult sweep = made_up_sweep(4, 0);
  sweep.workload = sweep.command = sweep.terms = sweep.axes[0].values[0] = hostile;
  Comparison single = compared("mw");
  single.workload_name = hostile;
  const std::vector<std::string> pages{page_for(comparison, hostile), page_for(single),
                                       check_page(check, hostile), sweep_page(sweep)};

  // One launch serves all: a page of frames copies out what each became, and whether its charts have ink.
  std::string frames;
  std::size_t charts = 0;
  for (std::size_t i = 0; i < pages.size(); ++i) {
    scratch.write(std::to_string(i) + ".html", pages[i]);
    frames += "<iframe width=1100 src=" + std::to_string(i) + ".html></iframe>";
    charts += occurrences(main_of(pages[i]), "<canvas");
  }
  scratch.write("all.html", frames + R"(<script>onload = () => {
    const mains = [...document.querySelectorAll('iframe')].map((frame) => frame.contentDocument.querySelector('main'));
    for (const canvas of mains.flatMap((main) => [...main.querySelectorAll('canvas[data-drawn]')])) {
      const bytes = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
      if (bytes.some((byte) => byte !== 0)) canvas.replaceWith('[inked]');
    }
    document.body.replaceChildren(...mains);
  };</script>)");
  const test::Finished browser = open_in_browser(scratch);
  INFO(browser.err);
  REQUIRE(browser.status == 0);
  CHECK(occurrences(browser.out, "<main>") == pages.size());
  CHECK(charts > 15);
  CHECK(occurrences(browser.out, "[inked]") == charts);
  CHECK(occurrences(browser.out, "<img") == 0);
  CHECK(occurrences(browser.out, "<script") == 0);
  CHECK(occurrences(browser.out, "<pre>" + hostile_as_text + "</pre>") == 3);
  // Script errors go to the console, and so would the page's own policy if anything tried the network.
  CHECK(occurrences(browser.err, ":CONSOLE") == 0);
}

}  // namespace
}  // namespace hcasim
