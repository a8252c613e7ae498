//! Filter expressions and their functions.

use super::select::{Evaluation, children, element};
use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, Literal, SingularQuery,
    SingularQuerySegment, Test, TestFunction,
};
use serde_json::{Number, Value};
use std::borrow::Cow;
use std::cmp::Ordering;

/// A value, or the RFC's "Nothing".
type Operand<'a> = Option<Cow<'a, Value>>;

impl<'a> Evaluation<'a, '_> {
    pub fn holds(&mut self, filter: &Filter, node: &'a Value) -> Result<bool, String> {
        self.budget.spend(1)?;
        match filter {
            Filter::Or(parts) | Filter::And(parts) => {
                let decisive = matches!(filter, Filter::Or(_));
                for part in parts {
                    if self.holds(part, node)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Filter::Atom(FilterAtom::Filter { expr, not }) => Ok(self.holds(expr, node)? != *not),
            Filter::Atom(FilterAtom::Test { expr, not }) => Ok(self.test(expr, node)? != *not),
            Filter::Atom(FilterAtom::Comparison(comparison)) => self.compare(comparison, node),
        }
    }

    fn test(&mut self, test: &Test, node: &'a Value) -> Result<bool, String> {
        let Test::Function(function) = test else { return Ok(!self.nodes(test, node)?.is_empty()) };
        let (TestFunction::Match(text, pattern) | TestFunction::Search(text, pattern)) =
            &**function
        else {
            return Ok(false);
        };
        match (self.argument(text, node)?.as_deref(), self.argument(pattern, node)?.as_deref()) {
            (Some(Value::String(text)), Some(Value::String(pattern))) => {
                self.budget.is_match(pattern, text, matches!(**function, TestFunction::Match(..)))
            }
            _ => Ok(false),
        }
    }

    fn nodes(&mut self, test: &Test, node: &'a Value) -> Result<Vec<&'a Value>, String> {
        match test {
            Test::RelQuery(segments) => self.segments(segments, node),
            Test::AbsQuery(query) => self.segments(&query.segments, self.root),
            Test::Function(_) => Ok(Vec::new()),
        }
    }

    fn argument(&mut self, argument: &FnArg, node: &'a Value) -> Result<Operand<'a>, String> {
        match argument {
            FnArg::Literal(value) => Ok(literal(value)),
            FnArg::Test(test) => match &**test {
                Test::Function(function) => self.call(function, node),
                query => Ok(match self.nodes(query, node)?.as_slice() {
                    [only] => Some(Cow::Borrowed(*only)),
                    _ => None,
                }),
            },
            FnArg::Filter(_) => Ok(None),
        }
    }

    fn call(&mut self, function: &TestFunction, node: &'a Value) -> Result<Operand<'a>, String> {
        let count = match function {
            TestFunction::Value(argument) => return self.argument(argument, node),
            TestFunction::Count(FnArg::Test(test)) => self.nodes(test, node)?.len(),
            TestFunction::Length(argument) => match self.argument(argument, node)?.as_deref() {
                Some(Value::String(text)) => {
                    self.budget.scan(text).map(|()| text.chars().count())?
                }
                Some(Value::Array(elements)) => elements.len(),
                Some(Value::Object(members)) => members.len(),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(Cow::Owned(count.into())))
    }

    fn operand(&mut self, side: &Comparable, node: &'a Value) -> Result<Operand<'a>, String> {
        let (start, steps) = match side {
            Comparable::Literal(value) => return Ok(literal(value)),
            Comparable::Function(function) => return self.call(function, node),
            Comparable::SingularQuery(SingularQuery::Current(steps)) => (node, steps),
            Comparable::SingularQuery(SingularQuery::Root(steps)) => (self.root, steps),
        };
        self.budget.spend(steps.len())?;
        let found = steps.iter().try_fold(start, |node, step| match step {
            SingularQuerySegment::Name(name) => node.get(name),
            SingularQuerySegment::Index(index) => element(node, *index),
        });
        Ok(found.map(Cow::Borrowed))
    }

    fn compare(&mut self, comparison: &Comparison, node: &'a Value) -> Result<bool, String> {
        let (left, right) = comparison.vals();
        let left = self.operand(left, node)?;
        let right = self.operand(right, node)?;
        let order = match (left.as_deref(), right.as_deref()) {
            (None, None) => Some(Ordering::Equal),
            (Some(left), Some(right)) => self.order(left, right)?,
            _ => None,
        };
        Ok(match comparison {
            Comparison::Eq(..) => order == Some(Ordering::Equal),
            Comparison::Ne(..) => order != Some(Ordering::Equal),
            Comparison::Lt(..) => order.is_some_and(Ordering::is_lt),
            Comparison::Lte(..) => order.is_some_and(Ordering::is_le),
            Comparison::Gt(..) => order.is_some_and(Ordering::is_gt),
            Comparison::Gte(..) => order.is_some_and(Ordering::is_ge),
        })
    }

    /// A number that parsing would round is held as a string, and a filter must not pass it over.
    fn is_long_number(&mut self, text: &str) -> Result<bool, String> {
        if !text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            return Ok(false);
        }
        self.budget.scan(text).map(|()| permit_kernel::json::is_inexact(text))
    }

    /// Only numbers and strings have an order. Other values are equal, or cannot be compared.
    fn order(&mut self, left: &Value, right: &Value) -> Result<Option<Ordering>, String> {
        self.budget.spend(1)?;
        match (left, right) {
            (Value::Number(left), Value::Number(right)) => return Ok(order_numbers(left, right)),
            (Value::String(digits), Value::Number(number)) if self.is_long_number(digits)? => {
                return order_roughly(digits, number).map(Some);
            }
            (Value::Number(number), Value::String(digits)) if self.is_long_number(digits)? => {
                return order_roughly(digits, number).map(|order| Some(order.reverse()));
            }
            (Value::String(left), Value::String(right)) => {
                self.budget.scan(if left.len() < right.len() { left } else { right })?;
                return Ok(Some(left.cmp(right)));
            }
            (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {}
            (Value::Object(left), Value::Object(right)) if left.len() == right.len() => {
                for (left, right) in left.keys().zip(right.keys()) {
                    self.budget.scan(left)?;
                    if left != right {
                        return Ok(None);
                    }
                }
            }
            _ => return Ok((left == right).then_some(Ordering::Equal)),
        }
        for (left, right) in children(left).zip(children(right)) {
            if self.order(left, right)? != Some(Ordering::Equal) {
                return Ok(None);
            }
        }
        Ok(Some(Ordering::Equal))
    }
}

fn order_roughly(digits: &str, number: &Number) -> Result<Ordering, String> {
    let order = digits.parse().ok().and_then(|it: f64| it.partial_cmp(&number.as_f64()?));
    let close = "a number has too many digits to be compared; put the one in the path in quotes";
    order.filter(|order| order.is_ne()).ok_or(close.into())
}

fn order_numbers(left: &Number, right: &Number) -> Option<Ordering> {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

fn literal(literal: &Literal) -> Operand<'static> {
    Some(Cow::Owned(match literal {
        Literal::Int(number) => (*number).into(),
        Literal::Float(number) => Number::from_f64(*number)?.into(),
        Literal::String(text) => text.as_str().into(),
        Literal::Bool(truth) => (*truth).into(),
        Literal::Null => Value::Null,
    }))
}
