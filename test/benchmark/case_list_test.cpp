#include "benchmark/case_list.hpp"

#include <gtest/gtest.h>

#include <sstream>
#include <stdexcept>

#include "benchmark/csv.hpp"

namespace tile_benchmark {
namespace {

using cells = std::vector<std::string>;

std::string refusal(const std::string& text) {
  try {
    parse_case_list(text, "list.csv");
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(case_list, reads_files_as_people_save_them) {
  for (const char* text : {
           "family,name,shape,perm,dtype\nconv,a b,2x3x5,0-2-1,fp16\n",
           "\xEF\xBB\xBF"
           "family,name,shape,perm,dtype\r\nconv,a b,2x3x5,0-2-1,fp16",
           "family,name,shape,perm,dtype\rconv,a b,2x3x5,0-2-1,fp16\r",
           "sep=;\nMy cases, May\n;;;;\nfamily;name;shape;perm;dtype;\n\nconv;a b;2x3x5;0-2-1;fp16;\n;;;;\n",
           "DType\tPerm\tShape\tremark\tName\tFamily\nFP16\t0-2-1\t2X3X5\tx,y\ta b\tconv\n",
           "\"family\", \"name\", shape, perm, dtype\n# a comment\n\"conv\", \"a b\", 2 x 3 x 5, 0-2-1, fp16 \n",
           "family,name,shape,perm,dtype\nconv,a b,2\xC3\x97"
           "3x5\xC2\xA0,0\xE2\x80\x93"
           "2-1,fp16\n",
           "family,name,shape,perm,dtype\nfamily,name,shape,perm,dtype\nconv,a b,2x3x5,0-2-1,fp16\n",
       }) {
    SCOPED_TRACE(text);
    const std::vector<bench_case> cases = parse_case_list(text, "list.csv");
    ASSERT_EQ(cases.size(), 1U);
    EXPECT_EQ(case_cells(cases[0]), (cells{"conv", "a b", "2x3x5", "0-2-1", "fp16", "0", "0", "move", "stream", ""}));
  }
}

TEST(case_list, names_the_line_and_the_cause) {
  const std::pair<const char*, const char*> rows[] = {
      {"2x3.5,1-0,fp16", "shape '2x3.5'"},
      {"2x-3,1-0,fp16", "shape '2x-3'"},
      {"2x99999999999999999999,1-0,fp16", "shape '2x9"},
      {"4000000000x4000000000,1-0,fp16", "too large"},
      {"2x0,1-0,fp16", "extent of 0"},
      {"2x3x4,2/1/2000,fp16", "format the column as text"},
      {"2x3,1-1,fp16", "each axis from 0 to 1"},
      {"2x3,0-2-1,fp16", "each axis from 0 to 1"},
      {"2x3,1-0,half", "dtype 'half'"},
      {"2x3,1-0", "dtype ''"},
      {"2x3,1-0,fp16,one", "offset 'one'"},
      {"2x3,1-0,fp16,0,cast", "op 'cast'"},
      {"2x3,1-0,fp16,0,normalize", "needs dtype uint8"},
      {"2x3,1-0,fp16,0,move,7", "'7' stands past the last column"},
      {"\"2x3,1-0,fp16\n2x3,1-0,fp16", "never closed"},
  };
  for (const auto& [row, cause] : rows) {
    const std::string message = refusal(std::string("shape,perm,dtype,offset,op\r\n\r\n") + row);
    EXPECT_EQ(message.rfind("list.csv:3: ", 0), 0U) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

TEST(case_list, reads_strides_of_any_sign) {
  for (const char* strides : {"-12x0x1", "'-12x0x1", "-12 X 0 X 1", "−12×0×1", "–12x0x1"}) {
    const std::string text = std::string("shape,perm,dtype,Strides\n2x3x5,0-2-1,fp16,") + strides;
    EXPECT_EQ(parse_case_list(text, "list.csv").at(0).strides, (indices{-12, 0, 1})) << strides;
  }
}

TEST(case_list, passes_over_remarks_in_a_column_named_strides) {
  for (const char* remark : {"dense", "row-major", "\"(3, 1)\""}) {
    const std::string text = std::string("shape,perm,dtype,strides\n2x3,1-0,fp16,") + remark;
    EXPECT_EQ(parse_case_list(text, "list.csv").at(0).strides, indices{}) << remark;
  }
}

TEST(case_list, names_what_is_wrong_with_strides) {
  const std::pair<const char*, const char*> rows[] = {
      {"3", "one number for each extent"},
      {"3x1.5", "strides '3x1.5'"},
      {"3x", "strides '3x'"},
      {"3x1,2", "neither with padding"},
      {"-9223372036854775808x1", "too large"},
      {"900000000000000x1", "too large"},
  };
  for (const auto& [row, cause] : rows) {
    const std::string message = refusal(std::string("shape,perm,dtype,strides,padding\n2x3,1-0,fp16,") + row);
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

TEST(case_list, refuses_what_is_no_case_list) {
  EXPECT_NE(refusal("").find("no header"), std::string::npos);
  EXPECT_NE(refusal("N,C,H,W\n1,2,3,4\n").find("no header"), std::string::npos);
  EXPECT_NE(refusal("shape,perm,dtype\n").find("no case"), std::string::npos);
  EXPECT_NE(refusal("shape,perm,dtype,shape\n2,0,fp16,3\n").find("two columns named shape"), std::string::npos);
  EXPECT_NE(refusal(std::string("\xFF\xFEs\0h\0", 6)).find("UTF-16"), std::string::npos);
  EXPECT_THROW(read_case_list("no/such/list.csv"), std::invalid_argument);
}

TEST(case_list, reads_back_what_it_wrote) {
  std::vector<bench_case> cases;
  for (const char* name : {"a,b", "say \"hi\"", "two\nlines", "=1+1", "'=1", "'tis", "#7", "a;b", "\xC3\xA9"}) {
    cases.push_back({name, name, {7, 3}, {1, 0}, "bf16", 1, 0, operation::scale_fp8, timing::graph});
  }
  cases.back().strides = {-3, 0};
  std::ostringstream text;
  write_case_list(text, cases);
  const std::vector<bench_case> again = parse_case_list(text.str(), "list.csv");
  ASSERT_EQ(again.size(), cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(case_cells(again[i]), case_cells(cases[i]));
}

TEST(csv, keeps_text_as_text) {
  std::ostringstream text;
  write_csv_row(text, {"plain", "a,b", "5\"", "=SUM(A1)", "@x", "-2+3", "", "1-0"});
  EXPECT_EQ(text.str(), "plain,\"a,b\",\"5\"\"\",'=SUM(A1),'@x,'-2+3,,1-0\n");
}

}  // namespace
}  // namespace tile_benchmark
