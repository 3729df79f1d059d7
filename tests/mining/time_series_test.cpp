#include <functional>

#include "mining/fixture.h"

namespace ck::mining {
namespace {

using enum Content;
using testing::ElementsAre;
using testing::HasSubstr;

struct Sales : Fixture {
  explicit Sales(DataType time = DataType::Integer) : Fixture("Microsoft_Time_Series", false) {
    column("Time", KeyTime, time);
    column("Amount", Continuous, DataType::Double, Usage::Predict);
  }
};

double wave(int time, int period) { return std::sin(2 * std::numbers::pi * time / period); }

/// The mean squared error over two cycles, relative to that of repeating the last one, for twenty series.
double relative_error(int length, int period, const std::string& method,
                      const std::function<double(int, double&, Dice&)>& next) {
  Dice dice(length);
  double ours = 0;
  double naive = 0;
  for (int series = 0; series < 20; ++series) {
    Sales sales;
    std::vector<double> values;
    double state = 0;
    for (int time = 0; time < length + 2 * period; ++time) values.push_back(next(time, state, dice));
    for (int time = 0; time < length; ++time) sales.add({time, values[time]});
    for (const Forecast& forecast : sales.set("FORECAST_METHOD", method).train()->forecast(0, 1, 2 * period)) {
      const std::int64_t time = forecast.time.integer();
      ours += std::pow(forecast.value - values[time], 2);
      naive += std::pow(values[length - period + (time - length) % period] - values[time], 2);
    }
  }
  return ours / naive;
}

TEST(TimeSeries, BeatsTheSeasonalNaiveForecast) {
  const auto growing = [](int time, double&, Dice& dice) {
    return 100 + 0.8 * time + 20 * wave(time, 12) + 3 * dice.normal();
  };
  const auto swelling = [](int time, double&, Dice& dice) {
    return (50 + time) * (1 + 0.4 * wave(time, 12)) + 2 * dice.normal();
  };
  const auto steady = [](int time, double&, Dice& dice) { return (time % 7 < 5 ? 10 : -10) + 3 * dice.normal(); };
  const auto wandering = [](int time, double& level, Dice& dice) {
    return (level += dice.normal()) + 10 * wave(time, 52);
  };
  for (const std::string method : {"MIXED", "ARIMA", "ARTXP"})
    EXPECT_LT(relative_error(72, 12, method, growing), 0.3) << method;
  EXPECT_LT(relative_error(36, 12, "MIXED", growing), 0.3);
  EXPECT_LT(relative_error(72, 12, "MIXED", swelling), 0.1);
  EXPECT_LT(relative_error(140, 7, "MIXED", steady), 0.7);
  EXPECT_LT(relative_error(400, 52, "MIXED", wandering), 0.95);
}

TEST(TimeSeries, VarianceIsThatOfTheErrors) {
  Sales sales;
  Dice dice(4);
  double level = 0;
  for (int time = 0; time < 1000; ++time) sales.add({time, level += 2 * dice.normal()});
  const std::vector<Forecast> forecasts = sales.train()->forecast(0, 1, 10);
  EXPECT_NEAR(forecasts[0].variance, 4, 0.6);
  EXPECT_NEAR(forecasts[9].variance, 40, 10);
  EXPECT_EQ(sales.bytes(), sales.bytes());
}

std::vector<std::string> next_times(DataType type, const std::vector<Value>& times) {
  Sales sales(type);
  for (const Value& time : times) sales.add({time, 1.0});
  std::vector<std::string> next;
  for (const Forecast& forecast : sales.train()->forecast(0, 1, 2))
    next.push_back(to_text(forecast.time).substr(0, 10));
  return next;
}

TEST(TimeSeries, TimesFollowTheStepOfTheKey) {
  EXPECT_THAT(next_times(DataType::Integer, {10, 20, 40}), ElementsAre("50", "60"));
  EXPECT_THAT(next_times(DataType::Integer, {1, 4, 8, 11, 100}), ElementsAre("103", "106"));
  EXPECT_THAT(next_times(DataType::Integer, {7}), ElementsAre("8", "9"));
  EXPECT_THAT(next_times(DataType::Integer, {201310, 201311}), ElementsAre("201312", "201401"));
  EXPECT_THAT(next_times(DataType::Integer, {20240227, 20240228}), ElementsAre("20240229", "20240301"));
  EXPECT_THAT(next_times(DataType::Integer, {20240401, 20240701}), ElementsAre("20241001", "20250101"));
  EXPECT_THAT(next_times(DataType::Double, {0.25, 0.5, 1.0}), ElementsAre("1.25", "1.5"));
  EXPECT_THAT(next_times(DataType::DateTime, {"2023-11-30", "2023-12-31", "2024-01-31"}),
              ElementsAre("2024-02-29", "2024-03-31"));
  EXPECT_THAT(next_times(DataType::DateTime, {"2023-11-15", "2023-12-15"}), ElementsAre("2024-01-15", "2024-02-15"));
  EXPECT_THAT(next_times(DataType::DateTime, {"2024-02-12", "2024-02-19"}), ElementsAre("2024-02-26", "2024-03-04"));
  EXPECT_THROW(next_times(DataType::DateTime, {"9999-12-29", "9999-12-30"}), Error);
}

TEST(TimeSeries, EachKeyHasItsSeries) {
  Sales flat;
  flat.column("Region", Key, DataType::Text);
  Fixture by_region("Microsoft_Time_Series", false);
  by_region.column("Region", Key, DataType::Text);
  const std::size_t months = by_region.table("Months");
  by_region.column("Time", KeyTime, DataType::Integer, Usage::Key, months);
  by_region.column("Amount", Continuous, DataType::Double, Usage::Predict, months);
  Fixture by_time("Microsoft_Time_Series", false);
  by_time.column("Time", KeyTime, DataType::Integer);
  const std::size_t regions = by_time.table("Regions");
  by_time.column("Region", Key, DataType::Text, Usage::Key, regions);
  by_time.column("Amount", Continuous, DataType::Double, Usage::Predict, regions);
  for (const int slope : {2, 1}) {
    by_region.add({slope});
    for (int time = 0; time < 20; ++time) {
      flat.add({time, slope * time, slope});
      by_region.nest(months, {time, slope * time});
    }
  }
  for (int time = 0; time < 20; ++time) by_time.add({time}).nest(regions, {1, time}).nest(regions, {2, 2 * time});
  for (const Fixture* fixture : std::initializer_list<const Fixture*>{&flat, &by_region, &by_time}) {
    const auto trained = fixture->train();
    ASSERT_EQ(trained->series().size(), 2);
    EXPECT_EQ(trained->series()[1].key, Value("2"));
    EXPECT_NEAR(trained->forecast(0, 3, 3).at(0).value, 22, 1e-6);
    EXPECT_NEAR(trained->forecast(1, 3, 3).at(0).value, 44, 1e-6);
    EXPECT_EQ(trained->content().back().attribute, "2:Amount");
  }
}

TEST(TimeSeries, GapsAreFilled) {
  const auto forecast = [](const std::string& substitution, const Value& gap) {
    Sales sales;
    for (int time = 0; time < 9; ++time) sales.add({time, time == 6 ? gap : Value(time * time)});
    return sales.set("MISSING_VALUE_SUBSTITUTION", substitution).train()->forecast(0, 1, 1)[0].value;
  };
  EXPECT_NEAR(forecast("None", {}), forecast("None", 37), 1e-9);
  EXPECT_NEAR(forecast("previous", {}), forecast("None", 25), 1e-9);
  EXPECT_NEAR(forecast("Mean", {}), forecast("None", 55.0 / 6), 1e-9);
  EXPECT_NEAR(forecast("30", {}), forecast("None", 30), 1e-9);
}

TEST(TimeSeries, HintsAndBoundsApply) {
  Sales sales;
  Dice dice(8);
  for (int time = 0; time < 240; ++time) sales.add({time, wave(time, 12) + dice.normal()});
  sales.set("FORECAST_METHOD", "arima").set("AUTO_DETECT_PERIODICITY", "0");
  EXPECT_THAT(sales.train()->content()[1].caption, testing::EndsWith(",N)"));
  const auto trained = sales.set("PERIODICITY_HINT", "{12, 5}").set("MINIMUM_SERIES_VALUE", "0").train();
  EXPECT_THAT(trained->content()[1].caption, testing::EndsWith("(12)"));
  EXPECT_EQ(trained->forecast(0, 10, 10)[0].value, 0);
  EXPECT_THROW(trained->forecast(0, 1, 1'000'000'000), Error);
}

TEST(TimeSeries, ShortSeriesHaveFiniteForecasts) {
  Sales sales;
  Dice dice(9);
  sales.set("PERIODICITY_HINT", "{2, 3, 12}");
  for (int time = 0; time < 40; ++time) {
    const Forecast last = sales.add({time, time % 2 + dice.uniform()}).train()->forecast(0, 20, 20)[0];
    EXPECT_TRUE(std::abs(last.value) < 50 && std::isfinite(last.variance)) << time;
  }
}

TEST(TimeSeries, ErrorsNameTheCause) {
  EXPECT_THAT(Sales().add({1, 1}).add({1, 2}).failure(), HasSubstr("two values at the time 1"));
  EXPECT_THAT(Sales().add({1}).failure(), HasSubstr("no values to forecast from"));
  EXPECT_THAT(Sales().set("PERIODICITY_HINT", "12").failure(), HasSubstr("in braces"));
  EXPECT_THAT(Sales().set("PERIODICITY_HINT", "{12,}").failure(), HasSubstr("in braces"));
  EXPECT_THAT(Sales().set("FORECAST_METHOD", "GUESS").failure(), HasSubstr("MIXED, ARIMA or ARTXP"));
  EXPECT_THAT(Sales().set("MISSING_VALUE_SUBSTITUTION", "Next").failure(),
              HasSubstr("None, Previous, Mean or a number"));
  EXPECT_THAT(Sales(DataType::Text).failure(), HasSubstr("needs numbers or dates"));
  Sales timeless;
  timeless.structure.columns[0].content = Key;
  EXPECT_THAT(timeless.failure(), HasSubstr("Key Time"));
}

}  // namespace
}  // namespace ck::mining
