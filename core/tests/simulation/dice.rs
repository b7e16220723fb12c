//! The only source of chance: SplitMix64.

use serde_json::Value;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn index<T>(&mut self, list: &[T]) -> Option<usize> {
        (!list.is_empty()).then(|| self.below(list.len()))
    }

    pub fn any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.take(&mut Vec::from_iter(choices))
    }

    pub fn take<T>(&mut self, list: &mut Vec<T>) -> Option<T> {
        self.index(list).map(|index| list.remove(index))
    }

    /// The position of one of the weights.
    pub fn weighted(&mut self, weights: &[usize]) -> usize {
        let (roll, mut sum) = (self.below(weights.iter().sum()), 0);
        let is_reached = |weight: &usize| {
            sum += weight;
            roll < sum
        };
        weights.iter().position(is_reached).expect("the roll is below the sum")
    }

    /// The value one time in so many, and else null.
    pub fn maybe(&mut self, one_in: usize, value: impl Into<Value>) -> Value {
        if self.one_in(one_in) { value.into() } else { Value::Null }
    }

    /// One of the choices one time in so many, and else null.
    pub fn maybe_of<T: Clone + Into<Value>>(&mut self, one_in: usize, choices: &[T]) -> Value {
        let choice = self.pick(choices);
        self.maybe(one_in, choice)
    }
}
