#pragma once

#include <string>
#include <vector>

#include "base/params/config.hpp"

namespace hcasim {

/// What `list` shows, made from the declarations. The first column is the name.
struct Listing {
  std::string topic;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

/// `config` gives the values of parameters. Throws InputError for an unknown topic.
Listing make_listing(std::string_view topic, const Config& config);

std::string listing_text(const Listing& listing);
std::string listing_markdown(const Listing& listing);
std::string listing_json(const Listing& listing);

}  // namespace hcasim
