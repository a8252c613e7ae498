import Permit.Model
