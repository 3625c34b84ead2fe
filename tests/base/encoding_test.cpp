#include "base/encoding.hpp"

#include "base/text_file.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {

using namespace std::string_literals;

TEST_CASE("text is the same in each encoding that editors and spreadsheets save") {
  const std::string bytes =
      GENERATE("1,\xC2\xB5s,\xE2\x82\xAC\n"s, "\xEF\xBB\xBF\x31,\xC2\xB5s,\xE2\x82\xAC\r\n"s,
               "1,\xB5s,\x80\r"s, "\xFF\xFE\x31\0,\0\xB5\0s\0,\0\xAC\x20\n\0"s,
               "1\0,\0\xB5\0s\0,\0\xAC\x20\n\0"s, "\0\x31\0,\0\xB5\0s\0,\x20\xAC\0\n"s);
  CHECK(decode_text(bytes) == "1,\u00B5s,\u20AC\n");
  const std::string encoding = encoding_of(bytes);
  CHECK(from_utf8(to_utf8(bytes, encoding), encoding) == bytes);
}

TEST_CASE("plain ASCII is UTF-8, however short or wordless") {
  for (const std::string text : {"", "a", "1 2\n", "@@@@ KKKK ````\n", "the quick brown fox and the dog\n"})
    CHECK(decode_text(text) == text);
  CHECK(encoding_of("a stray N\0L in the first line"s) == utf8_encoding);
  CHECK(encoding_of("the start of a long file, in which the first accent comes later") == utf8_encoding);
}

TEST_CASE("an accent far into a file decides between UTF-8 and Windows-1252") {
  const std::string start(5000, '#');
  CHECK(decode_text(start + "caf\xE9") == start + "caf\u00E9");
  CHECK(decode_text(start + "caf\xC3\xA9") == start + "caf\u00E9");
  CHECK(decode_text("\xB5") == "\u00B5");
}

TEST_CASE("a character may straddle two blocks") {
  const std::string bytes = "a\0\x3D\xD8\x00\xDE\x62\0"s;  // U+1F600 is a pair of surrogates.
  for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
    TextDecoder decoder("UTF-16LE");
    std::string text;
    decoder.append(bytes.substr(0, cut), text);
    decoder.append(bytes.substr(cut), text);
    CHECK(text == "a\U0001F600b");
  }
}

}  // namespace hcasim::test
