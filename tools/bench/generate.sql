-- Writes a warehouse shaped like the Star Schema Benchmark (O'Neil, O'Neil and Chen) into @OUT@. It has the columns
-- that the queries use. The variables scale, seed, customers and awkward are set by the caller.
-- Every value depends only on the seed, its row and its column. Money is in cents.

SET threads = 1;  -- Fixes the order of the rows in each file.

CREATE MACRO buyers() AS greatest(250, coalesce(nullif(getvariable('customers'), 0), 30000 * getvariable('scale')))::BIGINT;
CREATE MACRO suppliers() AS greatest(250, 2000 * getvariable('scale'))::BIGINT;
CREATE MACRO parts() AS
  greatest(1000, 200000 * least(getvariable('scale'), floor(1 + log2(greatest(1, getvariable('scale'))))))::BIGINT;
CREATE MACRO lines() AS greatest(1, 6000000 * getvariable('scale'))::BIGINT;

-- A number below n for row i. Each use has its own stream.
CREATE MACRO uniform(i, stream, n) AS
  (hash(xor(hash(getvariable('seed')::BIGINT), (i::BIGINT * 32 + stream)::UBIGINT)) % n::UBIGINT)::BIGINT;
-- The first n rows take each number once, so that every member named by a query exists at any scale.
CREATE MACRO covering(i, stream, n) AS if(i <= n, i - 1, uniform(i, stream, n));
-- In awkward data the lowest 1% of the numbers are drawn about a third of the time.
CREATE MACRO skewed(i, stream, n) AS
  if(getvariable('awkward'), floor(n * pow(uniform(i, stream, 1e9) / 1e9, 4))::BIGINT, uniform(i, stream, n));
CREATE MACRO or_null(i, stream, value) AS if(getvariable('awkward') AND uniform(i, stream, 100) = 0, NULL, value);

CREATE MACRO date_key(d) AS (year(d) * 10000 + month(d) * 100 + day(d))::INTEGER;
CREATE MACRO region(city) AS ['AFRICA', 'AMERICA', 'ASIA', 'EUROPE', 'MIDDLE EAST'][1 + city // 50];
CREATE MACRO nation(city) AS
  ['ALGERIA', 'ETHIOPIA', 'KENYA', 'MOROCCO', 'MOZAMBIQUE', 'ARGENTINA', 'BRAZIL', 'CANADA', 'PERU', 'UNITED STATES',
   'CHINA', 'INDIA', 'INDONESIA', 'JAPAN', 'VIETNAM', 'FRANCE', 'GERMANY', 'ROMANIA', 'RUSSIA', 'UNITED KINGDOM',
   'EGYPT', 'IRAN', 'IRAQ', 'JORDAN', 'SAUDI ARABIA'][1 + city // 10];
CREATE MACRO city_name(city) AS rpad(nation(city), 9, ' ') || city % 10;

COPY (
  SELECT date_key(d) AS d_datekey, year(d)::INTEGER AS d_year, date_key(d) // 100 AS d_yearmonthnum,
         strftime(d, '%b%Y') AS d_yearmonth, (dayofyear(d) // 7 + 1)::INTEGER AS d_weeknuminyear
  FROM generate_series(DATE '1992-01-01', DATE '1998-12-31', INTERVAL 1 DAY) t(d)
) TO '@OUT@/dates.parquet';

COPY (
  SELECT customer_key(i) AS c_custkey, printf('Customer#%09d', i) AS c_name, city_name(city) AS c_city,
         nation(city) AS c_nation, region(city) AS c_region
  FROM (SELECT i, covering(i, 0, 250) AS city FROM generate_series(1, buyers()) t(i))
) TO '@OUT@/customer.parquet';

COPY (
  SELECT supplier_key(i) AS s_suppkey, city_name(city) AS s_city, nation(city) AS s_nation, region(city) AS s_region
  FROM (SELECT i, covering(i, 1, 250) AS city FROM generate_series(1, suppliers()) t(i))
) TO '@OUT@/supplier.parquet';

COPY (
  SELECT part_key(i) AS p_partkey, 'MFGR#' || (1 + brand // 200) AS p_mfgr,
         p_mfgr || (1 + brand // 40 % 5) AS p_category, p_category || (1 + brand % 40) AS p_brand1
  FROM (SELECT i, covering(i, 2, 1000) AS brand FROM generate_series(1, parts()) t(i))
) TO '@OUT@/part.parquet';

-- Orders come in date order and have 1 to 7 lines. Every third customer never buys.
COPY (
  WITH orders AS (
    SELECT i, i // 8 * 2 + (i % 8 > uniform(i // 8, 3, 7))::INTEGER AS o FROM range(lines()) t(i)
  ), draws AS (
    SELECT i, o, DATE '1992-01-01' + least(2405, o * 4 * 2406 // lines())::INTEGER AS d,
           skewed(o, 4, buyers() // 3 * 2) AS buyer, 1 + skewed(i, 5, parts()) AS part,
           1 + skewed(i, 6, suppliers()) AS supplier, 1 + uniform(i, 7, 50) AS quantity, uniform(i, 8, 11) AS discount
    FROM orders
  ), priced AS (
    SELECT *, 90000 + part // 10 % 20001 + 100 * (part % 1000) AS price FROM draws
  )
  SELECT date_key(d) AS lo_orderdate,
         or_null(o, 9, customer_key(buyer + buyer // 2 + 1)) AS lo_custkey,
         part_key(part) AS lo_partkey,
         or_null(i, 10, supplier_key(supplier)) AS lo_suppkey,
         quantity::INTEGER AS lo_quantity,
         discount::INTEGER AS lo_discount,
         or_null(i, 11, quantity * price)::INTEGER AS lo_extendedprice,
         or_null(i, 11, quantity * price * (100 - discount) // 100)::INTEGER AS lo_revenue,
         or_null(i, 11, price * 6 // 10)::INTEGER AS lo_supplycost,
         date_key(d) // 100 AS month
  FROM priced
) TO '@OUT@/lineorder' (FORMAT parquet, PARTITION_BY (month));
