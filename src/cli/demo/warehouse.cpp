#include "cli/demo/warehouse.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/date.h"
#include "base/error.h"

namespace ck::cli {
namespace {

constexpr int kFirstYear = 2022;
constexpr int kLastYear = 2024;

struct Line {
  std::string_view category;
  std::string_view name;
  int dollars;
  int peak_month;
};
constexpr std::array kLines = std::to_array<Line>({
    {"Camping", "Tents", 180, 6},
    {"Camping", "Sleeping Bags", 90, 7},
    {"Camping", "Stoves", 45, 7},
    {"Clothing", "Jackets", 120, 11},
    {"Clothing", "Boots", 110, 10},
    {"Clothing", "Gloves", 25, 12},
    {"Cycling", "Bikes", 420, 5},
    {"Cycling", "Helmets", 50, 5},
    {"Cycling", "Lights", 20, 10},
    {"Winter Sports", "Skis", 350, 1},
    {"Winter Sports", "Goggles", 60, 2},
    {"Winter Sports", "Sledges", 40, 12},
});
constexpr std::array<std::string_view, 3> kGrades = {"Basic", "Trail", "Summit"};
constexpr std::array<std::string_view, 4> kColors = {"Black", "Blue", "Green", "Red"};
constexpr std::array<std::string_view, 3> kSegments = {"Walk-in", "Club Member", "Business"};
constexpr std::array<std::string_view, 8> kCities = {
    "Denver,United States", "Seattle,United States", "Boston,United States", "Calgary,Canada",
    "Montréal,Canada",      "München,Germany",       "Hamburg,Germany",      "Grenoble,France"};
constexpr std::array<std::string_view, 3> kSites = {"Centre", "North", "Outlet"};
constexpr int kStores = kCities.size() * kSites.size();
constexpr int kLateDay = 20241231;
constexpr int kOpeningOrders = 25;
constexpr const char* kReturn = "0,20220614,84,1,3,-4,-2855.96,-1600.00\n";
constexpr const char* kStoreHeader = "store_key,site,city,country\n";
constexpr const char* kSalesHeader = "order_number,date_key,product_key,store_key,segment_key,quantity,amount,cost\n";

/// Knuth's 64-bit congruential generator. The standard distributions differ between libraries, and this does not.
class Dice {
 public:
  int below(std::size_t bound) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>((state_ >> 33) % bound);
  }
  /// Low numbers come up more often.
  int skewed(std::size_t bound) { return std::min({below(bound), below(bound)}); }

 private:
  std::uint64_t state_ = 2383;
};

int price_in_cents(const Line& line, std::size_t grade) {
  return line.dollars * (100 + 50 * static_cast<int>(grade)) - 1;
}
std::size_t product_key(std::size_t line, std::size_t grade, std::size_t color) {
  return (line * kGrades.size() + grade) * kColors.size() + color + 1;
}
int date_key(const Civil& day) { return day.year * 10000 + day.month * 100 + day.day; }

std::string products() {
  std::string text = "product_key,grade,color,subcategory,category\n";
  for (std::size_t line = 0; line < kLines.size(); ++line) {
    for (std::size_t grade = 0; grade < kGrades.size(); ++grade) {
      for (std::size_t color = 0; color < kColors.size(); ++color) {
        text += ck::format("{},{},{},{},{}\n", product_key(line, grade, color), kGrades[grade], kColors[color],
                           kLines[line].name, kLines[line].category);
      }
    }
  }
  return text;
}

std::string stores() {
  std::string text = kStoreHeader;
  int key = 0;
  for (const std::string_view site : kSites) {
    for (const std::string_view city : kCities) text += ck::format("{},{},{}\n", ++key, site, city);
  }
  return text;
}

std::string segments() {
  std::string text = "segment_key,segment\n";
  int key = 0;
  for (const std::string_view segment : kSegments) text += ck::format("{},{}\n", ++key, segment);
  return text;
}

/// Half of what is bought is in season.
std::size_t pick_line(int month, Dice& dice) {
  const bool seasonal = dice.below(2) == 0;
  while (true) {
    const std::size_t line = dice.below(kLines.size());
    const int distance = (kLines[line].peak_month - month + 12) % 12;
    if (!seasonal || distance <= 2 || distance == 11) return line;
  }
}

void add_order(const Civil& day, int number, int store, Dice& dice, std::string& sales) {
  const int segment = dice.skewed(kSegments.size());
  for (int lines = dice.skewed(4) + 1; lines > 0; --lines) {
    const std::size_t line = pick_line(day.month, dice);
    const std::size_t grade = dice.skewed(kGrades.size());
    const std::size_t product = product_key(line, grade, dice.below(kColors.size()));
    const int quantity = dice.skewed(2 + segment) + 1;
    const int list = quantity * price_in_cents(kLines[line], grade);
    const int amount = list * (100 - 5 * segment) / 100;
    const int cost = list * (50 + dice.below(10) + static_cast<int>(line)) / 100;
    sales += ck::format("{},{},{},{},{},{},{}.{:02},{}.{:02}\n", number, date_key(day), product, store, segment + 1,
                        quantity, amount / 100, amount % 100, cost / 100, cost % 100);
  }
}

}  // namespace

std::vector<CsvFile> retail_warehouse() {
  std::string dates = "date_key,day,month,year\n";
  std::string sales = kSalesHeader;
  std::string late_sales = kSalesHeader;
  Dice dice;
  int orders = 0;
  for (DateTime moment = *from_civil({kFirstYear}); to_civil(moment).year <= kLastYear;
       moment.microseconds += kMicrosecondsPerDay) {
    const Civil day = to_civil(moment);
    dates += ck::format("{},{},{},{}\n", date_key(day), to_iso(moment).substr(0, 10), day.month, day.year);
    const int usual = 80 + 15 * (day.year - kFirstYear) + (day_of_week(moment) == 6 ? 60 : 0);
    const bool late = date_key(day) == kLateDay;
    for (int count = usual + dice.below(30); count > 0; --count) {
      add_order(day, ++orders, dice.skewed(kStores) + 1, dice, late ? late_sales : sales);
    }
    for (int count = late ? kOpeningOrders : 0; count > 0; --count) {
      add_order(day, ++orders, kStores + 1, dice, late_sales);
    }
  }
  late_sales += kReturn;
  return {{"dates.csv", dates},
          {"products.csv", products()},
          {"segments.csv", segments()},
          {"stores/stores.csv", stores()},
          {"stores/late.csv", ck::format("{}{},Centre,Innsbruck,Austria\n", kStoreHeader, kStores + 1), true},
          {"sales/sales.csv", sales},
          {"sales/late.csv", late_sales, true}};
}

}  // namespace ck::cli
