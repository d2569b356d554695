#include "options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "bad_input.hpp"
#include "common/output.hpp"

namespace transpose_example {
namespace {

// One flag's text and its readings. CLI11's own would take 010 as octal, and its messages would spell flags --key.
struct flag_value {
  std::string flag, text;

  [[noreturn]] void refuse(const std::string& expected) const {
    throw bad_input(flag + "=" + text + ": expected " + expected);
  }

  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most = INT64_MAX) const {
    const auto value = to_integer(text);
    if (!value || *value < least || *value > most) {
      refuse("an integer from " + std::to_string(least) + " to " +
             (most == INT64_MAX ? "2^63 - 1" : std::to_string(most)));
    }
    return *value;
  }

  [[nodiscard]] integer_list integers(bool may_be_negative) const {
    integer_list values;
    for (const std::string& part : parts()) {
      const auto value = to_integer(part);
      if (!value || (*value < 0 && !may_be_negative)) {
        refuse(may_be_negative ? "integers between commas" : "integers of 0 or more between commas");
      }
      values.push_back(*value);
    }
    if (values.size() > most_axes) refuse("at most 64 axes");
    return values;
  }

  [[nodiscard]] std::vector<float> numbers() const {
    std::vector<float> values;
    for (const std::string& part : parts()) {
      char* end = nullptr;
      values.push_back(std::strtof(part.c_str(), &end));
      if (part.empty() || *end != '\0' || !std::isfinite(values.back())) refuse("finite fp32 numbers between commas");
    }
    if (values.empty()) refuse("one number, or one per channel");
    return values;
  }

  [[nodiscard]] bool is_on() const {
    const std::string word = upper_case();
    if (word == "1" || word == "T" || word == "TRUE") return true;
    if (word == "0" || word == "F" || word == "FALSE") return false;
    refuse("0, 1, t, f, true or false");
  }

  [[nodiscard]] std::string layout() const {
    std::string letters = upper_case();
    const auto is_fine = [&](char c) { return c >= 'A' && c <= 'Z' && letters.find(c) == letters.rfind(c); };
    if (letters.empty() || !std::all_of(letters.begin(), letters.end(), is_fine)) {
      refuse("a layout with a different letter for each axis, such as NCHW");
    }
    return letters;
  }

  [[nodiscard]] std::string name() const {
    if (text.empty()) refuse("a name");
    return text;
  }

 private:
  static std::optional<std::int64_t> to_integer(const std::string& digits) {
    std::int64_t value = 0;
    const char* last = digits.data() + digits.size();
    const auto [end, error] = std::from_chars(digits.data(), last, value);
    return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> parts() const {
    std::vector<std::string> found(text.empty() ? 0 : 1);
    for (const char c : text) {
      if (c == ',') found.emplace_back();
      if (c != ',') found.back() += c;
    }
    return found;
  }

  [[nodiscard]] std::string upper_case() const {
    std::string word = text;
    for (char& c : word) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    return word;
  }
};

void describe_flags(CLI::App& app, options& o) {
  using value = const flag_value&;
  const auto add = [&](const std::string& names, const char* form, const std::string& help,
                       const std::function<void(value)>& store) {
    const std::string flag = names.substr(1, names.find(',') - 1);
    const auto read = [=](const CLI::results_t& texts) {
      store({flag, texts.back()});
      return true;
    };
    app.add_option(names, read, help)->type_name(form)->take_last();
  };
  add("--N", "SIZE", "batch (2)", [&](value v) { o.n = v.integer(0); });
  add("--C", "SIZE", "channels (64)", [&](value v) { o.c = v.integer(0); });
  add("--H", "SIZE", "height (1)", [&](value v) { o.h = v.integer(0); });
  add("--W", "SIZE", "width (64)", [&](value v) { o.w = v.integer(0); });
  add("--layout_in", "LETTERS", "the input's axes, slowest first (NCHW)", [&](value v) { o.layout_in = v.layout(); });
  add("--layout_out", "LETTERS", "the output's axes (NHWC)", [&](value v) { o.layout_out = v.layout(); });
  add("--shape", "LIST", "the input's extents, such as 2,3,4", [&](value v) { o.shape = v.integers(false); });
  add("--perm", "LIST", "the axis order as in NumPy, such as 2,1,0 (1,0 for two axes)",
      [&](value v) { o.perm = v.integers(true); });
  add("--pr,--prec", "TYPE", type_names() + " (fp16)", [&](value v) { o.type = type_from_name(v.flag, v.text); });
  add("--in", "FILE", "read the tensor from a .npy file", [&](value v) { o.in_path = v.name(); });
  add("--out", "FILE", "write the result to a .npy file", [&](value v) { o.out_path = v.name(); });
  add("--pr_out", "TYPE", "convert to this type", [&](value v) { o.out_type = type_from_name(v.flag, v.text); });
  add("--scale", "LIST", "multiply by one value, or by one per channel", [&](value v) { o.scale = v.numbers(); });
  add("--bias", "LIST", "then add one value, or one per channel", [&](value v) { o.bias = v.numbers(); });
  add("--pad_c", "SIZE", "pad C with zeros to a multiple of this", [&](value v) { o.pad_c = v.integer(1, INT32_MAX); });
  add("--in_place", "0|1", "transpose the tensor where it lies (0)", [&](value v) { o.in_place = v.is_on(); });
  add("--v", "0|1", "compare every byte with the CPU reference (1)", [&](value v) { o.verify = v.is_on(); });
  add("--seed", "NUMBER", "of the random input; -1 draws one (-1)", [&](value v) { o.seed = v.integer(-1); });
  add("--k_name,--kname", "0|1", "describe the kernel (0)", [&](value v) { o.show_kernel = v.is_on(); });
  add("--warmup", "COUNT", "untimed runs (5; emulated 0)", [&](value v) { o.warmup = v.integer(0); });
  add("--repeat", "COUNT", "timed runs (20; emulated 1)", [&](value v) { o.repeat = v.integer(1); });
  add("--pipeline", "0|1", "0: the portable exchange, 1: gfx950's transposing reads (as tuned)",
      [&](value v) { o.pipeline = static_cast<int>(v.integer(0, 1)); });
  add("--target", "GPU", "the GPU for the emulator to play, such as gfx950", [&](value v) { o.target = v.name(); });
  add("--json", "0|1", "write the result as JSON (0)", [&](value v) { o.json = v.is_on(); });
  add("--jsonfile", "FILE", "where to (batched_transpose.json)", [&](value v) { o.json_path = v.name(); });
}

bool is_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && (word[1] == '-' || std::isalpha(static_cast<unsigned char>(word[1])));
}

// Turns each of -key=value, -key value and --key=value into the two words --key and value.
std::vector<std::string> in_cli11_form(const CLI::App& app, const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (!is_flag(word)) throw bad_input("unexpected argument '" + word + "': expected -key=value, see -h");
    const std::size_t equals = word.find('=');
    const std::string flag = word.substr(0, equals);
    words.push_back(flag[1] == '-' ? flag : "-" + flag);
    if (app.get_option_no_throw(words.back()) == nullptr) throw bad_input("unknown flag " + flag + ": -h lists them");
    if (equals == std::string::npos && (i + 1 == arguments.size() || is_flag(arguments[i + 1]))) {
      throw bad_input(flag + ": expected a value, as in " + flag + "=VALUE");
    }
    words.push_back(equals == std::string::npos ? arguments[++i] : word.substr(equals + 1));
  }
  std::reverse(words.begin(), words.end());  // CLI11 takes them from the back
  return words;
}

void print_help(const CLI::App& app) {
  std::string help = app.help();
  for (std::size_t at = 0; (at = help.find("--", at)) != std::string::npos;) {
    help.erase(at, 1);
    help.insert(help.find(' ', at), " ");  // keeps the columns
  }
  common::write_text(common::standard_output(),
                     help + "Spell flags -key=value or -key value. Defaults are in brackets.\n");
}

}  // namespace

std::optional<options> parse_options(const std::vector<std::string>& arguments) {
  options parsed;
  CLI::App app("Transposes a random tensor or a .npy file, checks the result and times it.", "tile_example_transpose");
  app.set_help_flag();
  describe_flags(app, parsed);
  for (const std::string& word : arguments) {
    if (word == "-h" || word == "-help" || word == "--help" || word == "-?") {
      print_help(app);
      return std::nullopt;
    }
  }
  try {
    app.parse(in_cli11_form(app, arguments));
  } catch (const CLI::Error& error) {
    throw bad_input(error.what());
  }
  return parsed;
}

}  // namespace transpose_example
