#include "semantic/member_source.h"

#include "data/dimension.h"
#include "data/unread.h"

namespace ck::semantic {
namespace {

using star::AttributeId;
using star::Member;

class ProcessedMembers final : public MemberSource {
 public:
  explicit ProcessedMembers(std::shared_ptr<const data::Dimension> data)
      : MemberSource(data->definition().attributes.size()), data_(std::move(data)) {}

  std::vector<Value> key(AttributeId attribute, Member member) const override { return data_->key(attribute, member); }
  std::string name(AttributeId attribute, Member member) const override { return data_->name(attribute, member); }
  Value value(AttributeId attribute, Member member) const override { return data_->value(attribute, member); }
  std::optional<Member> find(AttributeId attribute, std::span<const Value> key) const override {
    return data_->find(attribute, key);
  }
  std::span<const Member> map(AttributeId from, AttributeId to) const override { return data_->map(from, to); }
  std::span<const Member> parents() const override { return data_->parents(); }
  std::span<const Member> sibling_order() const override { return data_->sibling_order(); }

 private:
  Member count(AttributeId attribute) const override { return data_->unknown(attribute); }

  std::shared_ptr<const data::Dimension> data_;
};

class UnreadMembers final : public MemberSource {
 public:
  UnreadMembers(const star::Schema& schema, star::DimensionId id)
      : MemberSource(schema.dimensions[id].attributes.size()), schema_(schema), id_(id) {}

  std::vector<Value> key(AttributeId /*attribute*/, Member /*member*/) const override { need(); }
  std::string name(AttributeId /*attribute*/, Member /*member*/) const override { need(); }
  Value value(AttributeId /*attribute*/, Member /*member*/) const override { need(); }
  std::optional<Member> find(AttributeId /*attribute*/, std::span<const Value> /*key*/) const override { need(); }
  std::span<const Member> map(AttributeId /*from*/, AttributeId /*to*/) const override { need(); }
  std::span<const Member> parents() const override { need(); }
  std::span<const Member> sibling_order() const override { need(); }
  bool is_lazy() const override { return true; }

 private:
  Member count(AttributeId /*attribute*/) const override { need(); }
  [[noreturn]] void need() const { throw data::Unread(data::Unread::Kind::Dimension, id_, &schema_); }

  const star::Schema& schema_;
  star::DimensionId id_;
};

}  // namespace

std::shared_ptr<const MemberSource> unread_members(const star::Schema& schema, star::DimensionId id) {
  return std::make_shared<const UnreadMembers>(schema, id);
}

MemberSource::MemberSource(std::size_t attributes) : counts_(attributes) {
  for (std::atomic<Member>& count : counts_) count = star::kAll;
}

std::shared_ptr<const MemberSource> members_of(std::shared_ptr<const data::Dimension> processed) {
  return processed ? std::make_shared<const ProcessedMembers>(std::move(processed)) : nullptr;
}

}  // namespace ck::semantic
